// Checks by running them that an optimized module refines its original:
//   referee ORIGINAL OPTIMIZED
// Each function that is defined and visible outside runs on seeded inputs, in both modules. Wherever
// the original's run is defined, the optimized one must be too, must show the same events and must
// leave the same memory; poison may become anything, and nothing may become poison. Native code
// cannot show a flag that was wrongly kept, and this can. Another thread takes turns with both runs.
// Prints "judged N of M", counting the functions that had a defined run. Exits with 1 on a
// difference, and with 2 on bad input.
#include "machine.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

namespace {

constexpr unsigned WantedRuns = 20, MostAttempts = 60, MostDifferences = 5, ArenaSize = 128;
constexpr uint64_t StepLimit = 200000;

/// Integers that either function mentions, so that comparisons come out both ways.
std::vector<APInt> constantsOf(const Function &Original, const Function &Optimized) {
  std::vector<APInt> Constants{APInt(8, 0), APInt(8, 1)};
  for (const Instruction &I : concat<const Instruction>(instructions(Original), instructions(Optimized))) {
    for (const Value *Operand : I.operands())
      if (auto *Integer = dyn_cast<ConstantInt>(Operand))
        Constants.push_back(Integer->getValue());
    if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto Case : Switch->cases())
        Constants.push_back(Case.getCaseValue()->getValue());
  }
  return Constants;
}

/// Makes the arguments of one run. Pointers lead into an arena, where they often overlap, unless noalias.
SmallVector<Lanes> makeArguments(Machine &M, const Function &F, ArrayRef<APInt> Constants, uint64_t Seed) {
  std::mt19937_64 Random(Seed);
  auto NewArena = [&](const Twine &Name, Sharing How) {
    APInt Start = M.Heap.allocate(ArenaSize, ("(" + Name + ")").str());
    for (Byte &B : M.Heap.objectAt(Start).Bytes)
      B = {uint8_t(Seed % 2 ? Random() : Random() % 8 == 0)};
    M.Heap.objectAt(Start).share(How);
    return Start;
  };
  APInt Shared = NewArena("arena", Sharing::Always), Previous(8, 0);
  auto Integer = [&](unsigned Width, unsigned Position) {
    // Every fourth run walks through the constants, so that a short list is covered whatever the seed.
    if (Seed % 4 == 1)
      return Constants[(Seed / 4 + Position) % Constants.size()].sextOrTrunc(Width);
    APInt Mentioned = Constants[Random() % Constants.size()].sextOrTrunc(Width);
    // Every fourth run is given to values that overflow.
    switch (Seed % 4 ? Random() % 8 : 3 + Random() % 2) {
    case 0: return Mentioned + 1;
    case 1: return Mentioned - 1;
    case 2: return Previous.sextOrTrunc(Width);
    case 3: return APInt::getSignedMinValue(Width) - Random() % 2;
    case 4: return APInt(64, Random()).sextOrTrunc(Width);
    default: return Mentioned;
    }
  };
  SmallVector<Lanes> Arguments;
  for (const Argument &Parameter : F.args()) {
    Lanes &Value = Arguments.emplace_back();
    unsigned Position = Parameter.getArgNo();
    APInt Arena = Parameter.hasNoAliasAttr() ? NewArena("argument " + Twine(Position), Sharing::AtOwnAtomics) : Shared;
    for (Type *T : laneTypes(Parameter.getType())) {
      if (!Parameter.hasAttribute(Attribute::NoUndef) && (Random() % 8 == 0 || (Seed + Position) % 16 == 0))
        Value.push_back(Lane::poison(laneWidth(T)));
      else
        Value.push_back(T->isPointerTy() ? Arena + Random() % 3 * 8 : Previous = Integer(laneWidth(T), Position));
    }
  }
  return Arguments;
}

std::string text(ArrayRef<Lane> Values) {
  return "(" + join(map_range(Values, [](const Lane &L) { return L.text(); }), ", ") + ")";
}

void compareEvents(ArrayRef<Event> Expected, ArrayRef<Event> Found) {
  // Both lists end with the return, so a difference in length shows as a difference in kind.
  for (auto [Index, Pair] : enumerate(zip(Expected, Found))) {
    auto &[A, B] = Pair;
    if (A.What != B.What || !std::equal(A.Values.begin(), A.Values.end(), B.Values.begin(), B.Values.end(),
                                        [](const Lane &X, const Lane &Y) { return X.allows(Y); }))
      throw Stop{"event " + utostr(Index) + " was " + A.What + text(A.Values) + " and is " + B.What + text(B.Values)};
  }
}

/// Makes `To` hold each global that `From` has touched.
void touchSameGlobals(const Machine &From, Machine &To, const Module &OfTo) {
  for (const Object &O : From.Heap.objects())
    if (const GlobalVariable *Global = O.Name.empty() ? nullptr : OfTo.getNamedGlobal(O.Name))
      To.addressOf(Global);
}

void compareMemory(const Memory &Expected, const Memory &Found) {
  StringMap<const Object *> ByName;
  for (const Object &O : Found.objects())
    ByName[O.Name] = &O;
  for (const Object &O : Expected.objects())
    if (const Object *Twin = O.Name.empty() ? nullptr : ByName.lookup(O.Name))
      compareBytes(O.Name, O.Bytes, Twin->Bytes, "at the end");
}

enum class Verdict { NeverDefined, Refines, Differs };

Verdict judge(const Function &Original, const Function &Optimized) {
  const Module &Before = *Original.getParent(), &After = *Optimized.getParent();
  std::vector<APInt> Constants = constantsOf(Original, Optimized);
  unsigned Runs = 0, Attempts = Original.arg_empty() ? 1 : MostAttempts;
  for (unsigned Attempt = 0; Attempt < Attempts && Runs < WantedRuns; Attempt++) {
    uint64_t Seed = xxh3_64bits(Original.getName()) + Attempt;
    OtherThread Other(Seed);
    Machine Expected(Before, Role::Original, Other, Seed, StepLimit);
    try {
      Expected.run(Original, makeArguments(Expected, Original, Constants, Seed));
    } catch (const Stop &) {
      if (Expected.Steps > StepLimit)
        break;
      continue;
    }
    Runs++;
    Machine Found(After, Role::Optimized, Other, Seed, 10 * Expected.Steps + 1000);
    SmallVector<Lanes> Arguments = makeArguments(Found, Original, Constants, Seed);
    try {
      Found.run(Optimized, Arguments);
      compareEvents(Expected.Events, Found.Events);
      Other.checkAllRepeated();
      touchSameGlobals(Found, Expected, Before);
      touchSameGlobals(Expected, Found, After);
      compareMemory(Expected.Heap, Found.Heap);
    } catch (const Stop &Why) {
      Lanes Flat;
      for (const Lanes &Argument : Arguments)
        Flat.append(Argument);
      errs() << "@" << Original.getName() << text(Flat) << ": " << Why.Reason << "\n";
      return Verdict::Differs;
    }
  }
  return Runs ? Verdict::Refines : Verdict::NeverDefined;
}

std::unique_ptr<Module> read(const char *Path, LLVMContext &Context) {
  SMDiagnostic Error;
  std::unique_ptr<Module> M = parseIRFile(Path, Error, Context);
  if (!M)
    Error.print("referee", errs());
  if (!M || verifyModule(*M, &errs()))
    exit(2);
  return M;
}

} // namespace

int main(int Count, char **Arguments) {
  if (Count != 3) {
    errs() << "usage: referee ORIGINAL OPTIMIZED\n";
    return 2;
  }
  LLVMContext OriginalContext, OptimizedContext;
  std::unique_ptr<Module> Before = read(Arguments[1], OriginalContext), After = read(Arguments[2], OptimizedContext);
  unsigned Total = 0, Judged = 0, Differences = 0;
  for (const Function &F : *Before) {
    if (F.isDeclaration() || F.hasLocalLinkage())
      continue;
    const Function *Twin = After->getFunction(F.getName());
    if (!Twin || Twin->isDeclaration() || Twin->arg_size() != F.arg_size()) {
      errs() << "referee: " << Arguments[2] << " does not define @" << F.getName() << " alike\n";
      return 2;
    }
    Verdict Result = judge(F, *Twin);
    Total++;
    Judged += Result != Verdict::NeverDefined;
    Differences += Result == Verdict::Differs;
    if (Differences == MostDifferences)
      break;
  }
  outs() << "judged " << Judged << " of " << Total << "\n";
  outs().flush();
  // Freeing a large module takes as long as running it.
  _Exit(Differences ? 1 : 0);
}
