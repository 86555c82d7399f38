! What the Fortran programs of a batch share. `./batch INDEX` runs one and prints its checksum.
module runtime
  implicit none
  type pair
    integer :: key
    integer :: items(4)
    real(8) :: weight
  end type
  integer(8) :: checksum = 0
contains
  ! Adds a value to the checksum.
  subroutine see(number)
    integer, value :: number
    checksum = modulo(checksum * 48271 + number, 2147483647_8)
  end subroutine

  subroutine see_all(numbers)
    integer, intent(in) :: numbers(:)
    integer :: at
    do at = 1, size(numbers)
      call see(numbers(at))
    end do
  end subroutine

  ! Its argument, where no optimizer can follow it.
  integer function opaque(number)
    integer, value :: number
    integer, volatile :: hidden
    hidden = number
    opaque = hidden
  end function
end module

program batch
  use runtime
  implicit none
  character(12) :: word
  integer :: chosen
  call get_command_argument(1, word)
  read (word, *) chosen
  call run_program(chosen)
  print '(i0)', checksum
end program
