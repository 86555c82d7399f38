! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_polynomial", "idiom", 4100, f_polynomial)
    call kernel("f_upwind", "idiom", 3700, f_upwind)
  end subroutine

  pure real(8) function horner(coefficients, x)
    real(8), intent(in) :: coefficients(:), x
    integer :: k
    horner = 0
    do k = size(coefficients), 1, -1
      horner = horner * x + coefficients(k)
    end do
  end function

  subroutine f_polynomial() bind(c)
    real(8), parameter :: series(*) = [1d0, 1d0, 1d0 / 2, 1d0 / 6, 1d0 / 24, 1d0 / 120]
    real(8), allocatable :: x(:), y(:)
    integer :: i
    allocate (x(opaque(10000)), y(opaque(10000)))
    call randomize(x)
    do while (again() /= 0)
      do concurrent (i=1:size(x))
        y(i) = horner(series, x(i))
      end do
    end do
    call keep(y)
  end subroutine

  subroutine f_upwind() bind(c)
    real(8), allocatable :: density(:), speed(:), flux(:)
    allocate (density(opaque(10000)), speed(opaque(10000)))
    call randomize(density)
    call randomize(speed)
    do while (again() /= 0)
      flux = speed * merge(density, cshift(density, 1), speed > 0)
      density = density - 1d-3 * (flux - cshift(flux, -1))
    end do
    call keep(density)
  end subroutine
end module
