! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_pack_positive", "idiom", 3, f_pack_positive)
    call kernel("f_outer_update", "idiom", 1300, f_outer_update)
  end subroutine

  subroutine f_pack_positive() bind(c)
    real(8), allocatable :: a(:)
    allocate (a(opaque(500000)))
    call randomize(a)
    do while (again() /= 0)
      call keep(sum(sqrt(pack(a, a > 0))))
    end do
  end subroutine

  subroutine f_outer_update() bind(c)
    real(8) :: a(200, 200), x(200)
    integer :: i, j
    call randomize(a)
    call randomize(x)
    do while (again() /= 0)
      forall (i = 1:200, j = 1:200) a(i, j) = a(i, j) / 2 + x(i) * x(j)
    end do
    call keep(a)
  end subroutine
end module
