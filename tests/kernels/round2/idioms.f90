! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_elimination", "idiom", 470, f_elimination)
    call kernel("f_tridiagonal", "idiom", 320, f_tridiagonal)
  end subroutine

  subroutine f_elimination() bind(c)
    real(8), allocatable :: original(:, :), a(:, :)
    integer :: n, j, k
    n = opaque(100)
    allocate (original(n, n))
    call randomize(original)
    forall (k=1:n) original(k, k) = n
    do while (again() /= 0)
      a = original
      do k = 1, n - 1
        a(k+1:, k) = a(k+1:, k) / a(k, k)
        do j = k + 1, n
          a(k+1:, j) = a(k+1:, j) - a(k+1:, k) * a(k, j)
        end do
      end do
    end do
    call keep(a)
  end subroutine

  subroutine f_tridiagonal() bind(c)
    real(8), allocatable :: side(:), right(:), pivot(:), x(:)
    integer :: n, i
    n = opaque(10000)
    allocate (side(n), right(n), pivot(n))
    call randomize(side)
    call randomize(right)
    do while (again() /= 0)
      x = right
      pivot = 4
      do i = 2, n
        pivot(i) = pivot(i) - side(i)**2 / pivot(i-1)
        x(i) = x(i) - side(i) / pivot(i-1) * x(i-1)
      end do
      x(n) = x(n) / pivot(n)
      do i = n - 1, 1, -1
        x(i) = (x(i) - side(i+1) * x(i+1)) / pivot(i)
      end do
    end do
    call keep(x)
  end subroutine
end module
