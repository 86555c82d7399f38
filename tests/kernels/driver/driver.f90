! What the Fortran kernels use of driver.h.
module driver
  use iso_c_binding
  implicit none

  interface
    subroutine add_kernel(name, length, passes, body) bind(c)
      import
      character(kind=c_char) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int), value :: passes
      type(c_funptr), value :: body
    end subroutine
    integer(c_int) function again() bind(c)
      import
    end function
    integer(c_int) function opaque(number) bind(c)
      import
      integer(c_int), value :: number
    end function
    real(c_double) function random_real() bind(c)
      import
    end function
    subroutine keep_real(number) bind(c)
      import
      real(c_double), value :: number
    end subroutine
  end interface

contains

  ! The library is only for the benchmark, which reads it from the source.
  subroutine kernel(name, library, passes, body)
    character(*), intent(in) :: name, library
    integer, intent(in) :: passes
    interface
      subroutine body() bind(c)
      end subroutine
    end interface
    call add_kernel(name, len(name, c_size_t), passes, c_funloc(body))
  end subroutine

  impure elemental subroutine randomize(x)
    real(8), intent(out) :: x
    x = random_real()
  end subroutine

  impure elemental subroutine keep(x)
    real(8), intent(in) :: x
    call keep_real(x)
  end subroutine
end module
