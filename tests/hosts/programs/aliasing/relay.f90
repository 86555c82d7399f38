! The dummies of `double_into` are apart within each call, but one call's result is the next one's input.
module relay
contains
  subroutine double_into(result, input)
    integer, intent(out) :: result
    integer, intent(in) :: input
    result = 2 * input
  end subroutine

  subroutine double_into_element(row, at, input)
    integer, intent(inout) :: row(3)
    integer, value :: at
    integer, intent(in) :: input
    call double_into(row(at), input)
  end subroutine

  subroutine laps(cells, at, count)
    integer, intent(inout) :: cells(9)
    integer, value :: at, count
    integer :: lap
    do lap = 1, count
      call double_into(cells(8), cells(at + 2))
      call double_into_element(cells(3:5), at, cells(8))
      call double_into(cells(9), cells(at + 2))
    end do
  end subroutine
end module

program main
  use relay
  integer :: cells(9)
  cells = 1
  call laps(cells, command_argument_count() + 1, command_argument_count() + 2)
  print '(i0)', cells(9)
end
