// Runs each function of a generated module on many inputs, and prints a digest of all that it wrote.
// With an argument it prints every word instead, so that a diff of two builds shows the store that differs.
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using Word = uint64_t;
using Cell = unsigned __int128;

// function.py lays out memory in the same way.
constexpr int Widths = 4, InputCells = 32, OutputCells = 128, RegionBytes = 512, Rounds = 200;

template <int Cells> struct Memory {
  Cell Integers[Cells];
  float Floats[4 * Cells];
  double Doubles[2 * Cells];
};

struct Entry {
  void *Function;
  Word Seed;
  uint16_t Width[Widths];
};

extern "C" {
extern const Entry functions[];
extern char global[RegionBytes];
alignas(16) char foreign[RegionBytes];

Word digest(const void *Bytes, Word Size) {
  Word Sum = 0, Next;
  for (Word At = 0; At < Size; At += 8) {
    memcpy(&Next, static_cast<const char *>(Bytes) + At, 8);
    Sum = (Sum ^ Next) * 0x9e3779b97f4a7c15 + 1;
    Sum ^= Sum >> 29;
  }
  return Sum;
}

Word remainder_of(Word Address, Word Alignment) { return Address % Alignment; }

// Overwrites every register that a callee may, and traps if the stack is misaligned.
void clobber();

Word throw_if_zero(Word Value) {
  clobber();
  return Value ? 3 * Value : throw 0;
}

// Calls Function with the other arguments, and traps if it changes a register that it must preserve.
Word guarded(void *In, void *Out, void *Region, Word A, Word B, double X, void *Function);
}

asm(R"(
  .text
  .globl clobber, guarded
clobber:
  lea 8(%rsp), %rax
  test $15, %al
  jnz 1f
  movabs $0x5a5a5a5a5a5a5a5a, %rax
  .irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  mov %rax, %\r
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  pcmpeqd %xmm\n, %xmm\n
  .endr
  ret
guarded:
  .irp r, rbx, rbp, r12, r13, r14, r15
  push %\r
  lea 0x1234567(%rsp), %\r
  .endr
  push %rax
  call *%r9
  pop %rcx
  .irp r, r15, r14, r13, r12, rbp, rbx
  lea 0x1234567(%rsp), %rcx
  cmp %rcx, %\r
  jne 1f
  pop %\r
  .endr
  ret
1:
  ud2
)");

namespace {

Word State;

Word next() {
  Word Mixed = State += 0x9e3779b97f4a7c15;
  Mixed = (Mixed ^ Mixed >> 31) * 0xd6e8feb86659fd93;
  return Mixed ^ Mixed >> 32;
}

Cell noise() {
  Cell High = next();
  return High << 64 | next();
}

// The bits above Width are noise.
Cell integer(int Width) {
  Cell Top = Cell(1) << (Width - 1), Power = Cell(1) << next() % Width, Near = Cell(next() % 3) - 1;
  Cell Any = noise(), Mask = 2 * Top - 1;
  Cell Kinds[] = {Near, Top + Near, Power + Near, Near - Power, next() % 70, Any % Power, Any, Any};
  Cell Chosen = Kinds[next() % 8] & Mask;
  return Chosen | (noise() & ~Mask);
}

template <class Real, class Bits> Real real(int Width) {
  constexpr int Fraction = sizeof(Real) == 4 ? 23 : 52;
  Bits Infinite = Bits(-1) >> 1 >> Fraction << Fraction, Near = Bits(next() % 3) - 1, Any = next();
  auto bits = [](Real Value) { return __builtin_bit_cast(Bits, Value); };
  int Exponents[] = {Width, Width - 1, Fraction, 31, 32, 63, 64, 0, -1};
  Bits Limit = bits(std::ldexp(Real(1), Exponents[next() % 9])) + Near;
  Bits Half = bits(Real(next() % 12) / 2), Usual = bits(Real(next() % 1000000) / 977);
  Bits Kinds[] = {0,    Limit,           Limit, Half,
                  Half, Usual,           Usual, Usual,
                  Any,  Infinite + Near, Near,  (Bits(1) << Fraction) + Near};
  Bits Chosen = Kinds[next() % 12];
  return __builtin_bit_cast(Real, Bits(Chosen ^ Bits(next() % 2) << (8 * sizeof(Real) - 1)));
}

void fill(Memory<InputCells> &In, const Entry &E) {
  for (int K = 0; K < InputCells; K++) {
    Cell &Own = In.Integers[K] = integer(E.Width[K % Widths]);
    if (K >= Widths && next() % 6 == 0)
      Own = In.Integers[K - Widths];
    else if (next() % 6 == 0)
      for (int Lane = 8 << next() % 4, At = 0; At < 128; At += Lane)
        Own = Own << Lane | (integer(Lane) & ((Cell(1) << Lane) - 1));
  }
  for (float &Each : In.Floats)
    Each = real<float, uint32_t>(E.Width[next() % Widths]);
  for (double &Each : In.Doubles)
    Each = real<double, Word>(E.Width[next() % Widths]);
}

void run(const Entry &E, bool IsVerbose) {
  static Memory<InputCells> In;
  static Memory<OutputCells> Out;
  alignas(16) static char Region[RegionBytes];
  Word Sum = 0;
  for (int Round = 0; Round < Rounds; Round++) {
    auto show = [&](const char *Name, const void *Bytes, Word Size) {
      Sum = Sum * 31 + digest(Bytes, Size);
      for (Word At = 0, Value; IsVerbose && At < Size; At += 8)
        if (memcpy(&Value, static_cast<const char *>(Bytes) + At, 8), Value)
          printf("input %d: %s+%lu = %#lx\n", Round, Name, At, Value);
    };
    fill(In, E);
    Out = {};
    memcpy(Region, In.Integers, RegionBytes);
    memcpy(global, In.Floats, RegionBytes);
    memcpy(foreign, In.Doubles, RegionBytes);
    Word Result = guarded(&In, &Out, Region, In.Integers[0], integer(64), In.Doubles[0], E.Function);
    for (float &Each : Out.Floats)
      Each = Each == Each ? Each : NAN;
    for (double &Each : Out.Doubles)
      Each = Each == Each ? Each : NAN;
    show("result", &Result, sizeof Result);
    show("%in", &In, sizeof In);
    show("%out", &Out, sizeof Out);
    show("%m", Region, RegionBytes);
    show("@global", global, RegionBytes);
    show("@foreign", foreign, RegionBytes);
  }
  printf("%lu %016lx\n", E.Seed, Sum);
}

} // namespace

int main(int Count, char **) {
  for (const Entry *E = functions; E->Function; E++) {
    fflush(stdout);
    if (fork() == 0) {
      itimerval Limit = {{0, 0}, {3, 0}};
      setitimer(ITIMER_VIRTUAL, &Limit, nullptr);
      run(*E, Count > 1);
      exit(0);
    }
    int Status;
    wait(&Status);
    if (Status)
      printf("%lu ends with %s\n", E->Seed, WIFSIGNALED(Status) ? strsignal(WTERMSIG(Status)) : "an error");
  }
}
