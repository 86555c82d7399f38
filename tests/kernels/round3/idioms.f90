! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_gravity", "idiom", 390, f_gravity)
    call kernel("f_sparse_product", "idiom", 1900, f_sparse_product)
  end subroutine

  subroutine f_gravity() bind(c)
    real(8) :: place(3, 200), force(3, 200), d(3)
    integer :: i, j
    call randomize(place)
    do while (again() /= 0)
      force = 0
      do i = 1, 200
        do j = i + 1, 200
          d = place(:, j) - place(:, i)
          d = d / sqrt(d(1)**2 + d(2)**2 + d(3)**2 + 0.01d0)**3
          force(:, i) = force(:, i) + d
          force(:, j) = force(:, j) - d
        end do
      end do
      place = place + 1d-6 * force
    end do
    call keep(anint(place * 1d4))
  end subroutine

  subroutine f_sparse_product() bind(c)
    real(8), allocatable :: values(:), x(:), y(:)
    integer, allocatable :: columns(:), starts(:)
    integer :: n, i, k
    n = opaque(4000)
    allocate (values(8 * n), x(n), y(n))
    call randomize(values)
    call randomize(x)
    columns = 1 + int(abs(values) * (n - 1))
    starts = [1, (8 * i - int(abs(x(i)) * 6), i=1, n)]
    do while (again() /= 0)
      do i = 1, n
        y(i) = 0
        do k = starts(i), starts(i+1) - 1
          y(i) = y(i) + values(k) * x(columns(k))
        end do
      end do
    end do
    call keep(y)
  end subroutine
end module
