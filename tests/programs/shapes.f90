! One of each kind of Fortran variable, with values that the tests know.
module grid
  implicit none
  integer :: cells = 42
  real(8), allocatable :: field(:,:)
  integer, parameter :: limit = 7
  type point
    integer :: x
    real :: y(2)
  end type
  type, extends(point) :: named
    character(len=4) :: tag
    integer, allocatable :: more(:)
    type(point), pointer :: next => null()
  end type
contains
  subroutine work(v, w, n, s, z, k, obj, ar, sc, fn, opt)
    integer :: v(:,:), n, w(n), z(2,*), ar(..)
    integer, value :: k
    character(len=*) :: s
    class(point) :: obj
    real, allocatable :: sc
    integer, external :: fn
    integer, optional :: opt
    integer :: auto(n)
    auto = 5 + w(1)*0
    call abort()
  end subroutine
end module
module other
  integer :: cells = 43, only_here = 9
end module
integer function twice(i)
  twice = 2*i
end function
program demo
  use grid
  use other, only: renamed => only_here
  implicit none
  integer, target :: row(3) = [11,12,13], low(-2:2) = [21,22,23,24,25], m(4,3), i, big(30,20), same(15,12)
  integer, allocatable :: no(:), al(:,:), empty(:)
  integer, pointer :: pa(:), pn(:) => null(), ps, psn => null()
  character(len=12) :: text = "it's ""q"""
  character(len=:), allocatable :: dyn, nodyn
  character(len=3) :: words(2) = ['abc', 'def']
  character :: ch = 'x'
  character(len=0) :: none
  character(kind=4,len=3) :: wide = 4_'abc'
  character(len=30), target :: pad = 'hi'
  character(len=:), pointer :: sp
  logical :: yes = .true.
  logical(1) :: l1 = .false.
  integer(1) :: i1 = 65
  real(16) :: q = 1.1_16
  real(10) :: e = 1.1_10
  complex :: c = (1.5,-2)
  complex(16) :: cq = (1.5,-2)
  real, allocatable :: sc
  type(named), target :: nm, nms(2)
  type(point), target :: pt
  class(point), allocatable :: poly
  integer :: ca, cb(2)
  integer, external :: twice
  common /blk/ ca, cb
  namelist /nl/ i, yes
  m = reshape([(i,i=1,12)],[4,3]); big = reshape([(i,i=1,600)],[30,20]); same=1
  allocate(al(2:3,-1:1), field(2,2), sc, empty(0)); al = 7; al(3,1)=8; field = 1.5; sc = 2.5
  pa => m(2,:); ps => i; dyn = 'dynamic'; ca = 1; cb = [2,3]; sp => pad
  pt = point(1,[2,3]); nm%point = pt; nm%tag = 'abcd'; nm%more = [4,5]; nm%next => pt; nms(2) = nm
  poly = nm; i = 9
  if (i == -5) print *, c,ch,cq,e,i1,l1,low,q,wide,words,no,pn,psn,nodyn,none
  call work(m(1:4:2,3:1:-1), row, 3, text, m, 6, nm, al, sc, twice)
end program
