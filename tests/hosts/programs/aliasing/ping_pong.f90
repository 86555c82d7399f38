! Two threads take turns at one dummy, which flang marks `noalias`.
module game
contains
  subroutine play(ball, turn, player, last_seen)
    integer :: ball, turn, last_seen, now
    integer, value :: player
    if (player == 0) then
      ball = 5
      !$omp atomic write seq_cst
      turn = 1
    end if
    do
      !$omp atomic read seq_cst
      now = turn
      if (now == 2 - player) exit
    end do
    if (player == 0) then
      last_seen = ball
    else
      ball = ball * 7
      !$omp atomic write seq_cst
      turn = 2
    end if
  end subroutine

  subroutine vote(tally, result)
    integer :: tally, result
    !$omp critical
    tally = tally + 3
    !$omp end critical
    !$omp barrier
    result = tally
  end subroutine
end module

program main
  use game
  integer :: ball, turn, last_seen, tally, results(0:1)
  interface
    integer function omp_get_thread_num() bind(c)
    end function
  end interface
  turn = 0
  tally = 0
  !$omp parallel num_threads(2)
  call play(ball, turn, omp_get_thread_num(), last_seen)
  call vote(tally, results(omp_get_thread_num()))
  !$omp end parallel
  print '(i0, 2(1x, i0))', last_seen, results
end
