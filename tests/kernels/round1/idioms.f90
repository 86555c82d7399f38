! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_jacobi", "idiom", 6000, f_jacobi)
    call kernel("f_where", "idiom", 97, f_where)
  end subroutine

  subroutine f_jacobi() bind(c)
    real(8), allocatable :: u(:, :)
    integer :: n
    n = opaque(120)
    allocate (u(n, n))
    call randomize(u)
    do while (again() /= 0)
      u(2:n-1, 2:n-1) = 0.25d0 * (u(1:n-2, 2:n-1) + u(3:n, 2:n-1) + u(2:n-1, 1:n-2) + u(2:n-1, 3:n))
    end do
    call keep(u)
  end subroutine

  subroutine f_where() bind(c)
    real(8), allocatable :: x(:), y(:)
    allocate (x(opaque(30000)), y(opaque(30000)))
    call randomize(x)
    do while (again() /= 0)
      where (x > 0)
        y = 2 * x
      elsewhere
        y = -x
      end where
      call keep(maxval(y) + count(y > 1))
    end do
  end subroutine
end module
