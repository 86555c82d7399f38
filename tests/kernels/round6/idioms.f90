! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_masked_norms", "idiom", 37, f_masked_norms)
    call kernel("f_shifted_field", "idiom", 150, f_shifted_field)
  end subroutine

  subroutine f_masked_norms() bind(c)
    real(8), allocatable :: a(:, :)
    allocate (a(opaque(1000), 500))
    call randomize(a)
    do while (again() /= 0)
      call keep(sum(a**2, dim=1, mask=a > 0))
    end do
  end subroutine

  subroutine f_shifted_field() bind(c)
    real(8), allocatable :: a(:, :)
    allocate (a(opaque(200), 200))
    call randomize(a)
    do while (again() /= 0)
      a = (cshift(a, 1, 1) + cshift(a, -1, 2)) / 2
    end do
    call keep(a)
  end subroutine
end module
