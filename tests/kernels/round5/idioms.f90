! Everyday Fortran.
include "driver.f90"

module idioms
  use driver
  implicit none
contains
  subroutine fortran_kernels() bind(c)
    call kernel("f_runge_kutta", "idiom", 320, f_runge_kutta)
    call kernel("f_binning", "idiom", 370, f_binning)
  end subroutine

  pure function lorenz(p) result(slope)
    real(8), intent(in) :: p(3)
    real(8) :: slope(3)
    slope = [10 * (p(2) - p(1)), p(1) * (14 - p(3)) - p(2), p(1) * p(2) - 2.5d0 * p(3)]
  end function

  subroutine f_runge_kutta() bind(c)
    real(8), parameter :: h = 1d-3
    real(8), dimension(3) :: p, k1, k2, k3, k4
    integer :: step
    call randomize(p)
    do while (again() /= 0)
      do step = 1, 5000
        k1 = lorenz(p)
        k2 = lorenz(p + h / 2 * k1)
        k3 = lorenz(p + h / 2 * k2)
        k4 = lorenz(p + h * k3)
        p = p + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
      end do
    end do
    call keep(anint(p * 1d4))
  end subroutine

  subroutine f_binning() bind(c)
    type particle
      real(8) :: x, y, mass
    end type
    type(particle), allocatable :: particles(:)
    real(8) :: cells(0:31, 0:31)
    integer :: i, ix, iy
    allocate (particles(opaque(20000)))
    call randomize(particles%x)
    call randomize(particles%y)
    call randomize(particles%mass)
    do while (again() /= 0)
      cells = 0
      do i = 1, size(particles)
        ix = modulo(floor(particles(i)%x * 20), 32)
        iy = min(max(int(16 + particles(i)%y * 20), 0), 31)
        cells(ix, iy) = cells(ix, iy) + abs(particles(i)%mass)
      end do
    end do
    call keep(cells)
  end subroutine
end module
