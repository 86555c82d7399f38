! Solves Poisson's equation on a square in two ways, with assumed-shape arrays and array syntax.
module solvers
  implicit none
  integer, parameter :: wp = kind(1.0d0)
contains
  pure subroutine laplacian(u, v)
    real(wp), intent(in) :: u(:, :)
    real(wp), intent(inout) :: v(:, :)
    integer :: i, j
    do j = 2, size(u, 2) - 1
      do i = 2, size(u, 1) - 1
        v(i, j) = 4 * u(i, j) - u(i - 1, j) - u(i + 1, j) - u(i, j - 1) - u(i, j + 1)
      end do
    end do
  end subroutine

  pure real(wp) function dot(a, b)
    real(wp), intent(in) :: a(:, :), b(:, :)
    integer :: i, j
    dot = 0
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        dot = dot + a(i, j) * b(i, j)
      end do
    end do
  end function

  subroutine conjugate_gradients(u, f, steps)
    real(wp), intent(out) :: u(:, :)
    real(wp), intent(in) :: f(:, :)
    integer, intent(in) :: steps
    real(wp), allocatable :: residual(:, :), direction(:, :), image(:, :)
    real(wp) :: length, norm, previous
    integer :: step
    u = 0
    residual = f
    direction = f
    image = u
    norm = dot(f, f)
    do step = 1, steps
      call laplacian(direction, image)
      length = norm / dot(direction, image)
      u = u + length * direction
      residual = residual - length * image
      previous = norm
      norm = dot(residual, residual)
      direction = residual + norm / previous * direction
    end do
  end subroutine

  subroutine red_black(n, u, f, sweeps)
    integer, intent(in) :: n, sweeps
    real(wp), intent(inout) :: u(n, n)
    real(wp), intent(in) :: f(n, n)
    integer :: half, i, j
    do half = 1, 2 * sweeps
      do j = 2, n - 1
        do i = 2 + mod(j + half, 2), n - 1, 2
          u(i, j) = 0.475_wp * (f(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) - 0.9_wp * u(i, j)
        end do
      end do
    end do
  end subroutine
end module

program poisson
  use solvers
  implicit none
  real(wp), allocatable :: u(:, :), f(:, :)
  integer :: n, i, j
  n = 160 + command_argument_count()
  allocate (u(n, n), f(n, n), source=0.0_wp)
  do concurrent (j = 2:n - 1, i = 2:n - 1)
    f(i, j) = mod(i * j, 7) / 64.0_wp
  end do
  call conjugate_gradients(u, f, 300)
  print '(f0.2)', u(n / 2, n / 3)
  u = 0
  call red_black(n, u, f, 600)
  print '(f0.2)', u(n / 2, n / 3)
end program
