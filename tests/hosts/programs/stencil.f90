program stencil
  implicit none
  integer :: grid(0:21, 0:21), step, i, j
  grid = 0
  grid(10, 10) = 1000000
  do step = 1, 30
    do j = 1, 20
      do i = 1, 20
        grid(i, j) = (grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1) + 4 * grid(i, j)) / 8
      end do
    end do
  end do
  print *, sum(grid), maxval(grid), count(grid > 100)
end program
