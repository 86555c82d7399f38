// An interpreter for integer and pointer IR that follows poison and stops at undefined behaviour.
#pragma once

#include "arithmetic.h"
#include "library.h"
#include "memory.h"
#include "threads.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Module.h"
#include <optional>
#include <random>

/// Something that the world outside sees: a call of a declared function, a volatile access, an
/// atomic one that synchronizes, a return.
struct Event {
  std::string What;
  Lanes Values;
};

class Machine {
public:
  Machine(const Module &M, Role As, OtherThread &Other, uint64_t Seed, uint64_t StepLimit)
      : Heap(M.getDataLayout(), As), Program(M), Layout(M.getDataLayout()), As(As), Other(Other), Answers(Seed),
        StepLimit(StepLimit) {}

  void run(const Function &F, ArrayRef<Lanes> Arguments) {
    if (std::optional<Lanes> Result = call(F, Arguments))
      record("return", {F.getReturnType()}, {*Result});
    else
      Events.push_back({"unwind", {}});
    if (As == Role::Original)
      Other.withdrawRacyReads(Heap);
  }

  /// The address of a global or a block. Its object is made on first use: a batch has thousands.
  APInt addressOf(const Value *V) {
    if (auto Known = Addresses.find(V); Known != Addresses.end())
      return Known->second;
    auto *Global = dyn_cast<GlobalVariable>(V);
    uint64_t Size = Global ? Layout.getTypeAllocSize(Global->getValueType()) : 0;
    APInt Address = Addresses[V] = Heap.allocate(Size, isa<BasicBlock>(V) ? "" : V->getName());
    Addressed[Address.getZExtValue()] = V;
    if (Global && Global->hasInitializer())
      Heap.store(Address, Global->getValueType(), Align(1), get(Global->getInitializer()));
    if (Global && !Global->isConstant() && !Global->hasLocalLinkage() && !Global->isThreadLocal())
      Heap.objectAt(Address).share(Sharing::Always);
    return Address;
  }

  Memory Heap;
  std::vector<Event> Events;
  uint64_t Steps = 0;

private:
  struct Frame {
    DenseMap<const Value *, Lanes> Values;
    SmallVector<APInt> Allocas;
  };

  Lanes get(const Value *V) {
    if (!isa<Constant>(V))
      return Frames.back().Values.lookup(V);
    if (auto *Integer = dyn_cast<ConstantInt>(V); Integer && V->getType()->isIntegerTy())
      return {Integer->getValue()};
    if (hasMembers(V->getType()) && !isa<ConstantExpr>(V)) {
      Lanes All;
      for (unsigned I = 0; I < memberCount(V->getType()); I++)
        All.append(get(cast<Constant>(V)->getAggregateElement(I)));
      return All;
    }
    unsigned Width = laneWidth(V->getType());
    if (isa<UndefValue>(V))
      return {isa<PoisonValue>(V) ? Lane::poison(Width) : arbitrary(Width, As)};
    if (isa<ConstantPointerNull>(V))
      return {APInt(64, 0)};
    if (isa<GlobalObject>(V))
      return {addressOf(V)};
    if (auto *Label = dyn_cast<BlockAddress>(V))
      return {addressOf(Label->getBasicBlock())};
    if (auto *Gep = dyn_cast<GEPOperator>(V))
      return {address(*Gep)};
    if (auto *Expression = dyn_cast<ConstantExpr>(V)) {
      std::unique_ptr<Instruction, ValueDeleter> Twin(Expression->getAsInstruction());
      return compute(*Twin);
    }
    throw Stop{"a constant is not supported"};
  }

  Lane scalar(const Value *V) { return get(V).front(); }

  void record(StringRef What, ArrayRef<Type *> Types, ArrayRef<Lanes> Values) {
    Event New{What.str(), {}};
    for (auto [T, Value] : zip(Types, Values))
      for (auto [Scalar, L] : zip(laneTypes(T), Value)) {
        New.Values.push_back(L);
        if (!Scalar->isPointerTy() || L.Bits.isZero())
          continue;
        // Object numbers differ between runs, names do not. A label's address may become any other.
        New.Values.back().Bits.insertBits(uint32_t(hash_value(Heap.objectAt(L.Bits).Name)), 32, 32);
        if (isa_and_present<BasicBlock>(Addressed.lookup(L.Bits.getLimitedValue(INT64_MAX))))
          New.Values.back().Open.setAllBits();
      }
    Events.push_back(std::move(New));
  }

  Lane address(const GEPOperator &Gep) {
    if (Gep.getType()->isVectorTy())
      throw Stop{"a vector of pointers is not supported"};
    Lane Result = scalar(Gep.getPointerOperand());
    for (auto Step = gep_type_begin(Gep); Step != gep_type_end(Gep); ++Step) {
      Lane Index = scalar(Step.getOperand());
      bool Overflow = false;
      APInt Offset = Index.Bits.sextOrTrunc(64);
      if (StructType *Struct = Step.getStructTypeOrNull())
        Offset = Layout.getStructLayout(Struct)->getElementOffset(Offset.getZExtValue());
      else
        Offset = Offset.smul_ov(APInt(64, Step.getSequentialElementStride(Layout)), Overflow);
      // No object is that large.
      if (Gep.isInBounds() && !Index.isOpen() && (Overflow || !Offset.isSignedIntN(28)))
        return Lane::poison(64);
      // In the optimized function it may stand for poison. If not, the address will differ.
      if (Index.isOpen() || (As == Role::Original && (Overflow || !Offset.isSignedIntN(28))))
        throw Stop{"a wild offset is not supported"};
      APInt Next = Result.Bits + Offset;
      bool Leaves = !Offset.isZero() && !(Heap.inBounds(Result.Bits) && Heap.inBounds(Next));
      Result.Poison |= Index.Poison || (Gep.isInBounds() && Leaves) || (Gep.hasNoUnsignedWrap() && Offset.isNegative());
      Result.Bits = Next;
    }
    return Result;
  }

  /// A broken range or non-null promise makes poison; a broken noundef promise is undefined behaviour.
  static void promise(Lanes &Value, std::optional<ConstantRange> Range, bool NonNull, bool NoUndef) {
    for (Lane &L : Value) {
      L.Poison |= Range && (L.isOpen() || !Range->contains(L.Bits));
      L.Poison |= NonNull && (L.isOpen() || L.Bits.isZero());
      if (NoUndef)
        L.defined("a noundef value");
    }
  }

  static void promise(Lanes &Value, AttributeSet Attributes) {
    for (Lane &L : Value)
      L.Poison |= L.Bits.countr_zero() < Log2(Attributes.getAlignment().valueOrOne()) && !L.Bits.isZero();
    Attribute Range = Attributes.getAttribute(Attribute::Range);
    promise(Value, Range.isValid() ? std::optional(Range.getRange()) : std::nullopt,
            Attributes.hasAttribute(Attribute::NonNull), Attributes.hasAttribute(Attribute::NoUndef));
  }

  static void promise(Lanes &Value, const Instruction &I) {
    if (MDNode *Pairs = I.getMetadata(LLVMContext::MD_range))
      for (Lane &L : Value) {
        bool Inside = false;
        auto Bound = [&](unsigned At) { return mdconst::extract<ConstantInt>(Pairs->getOperand(At))->getValue(); };
        for (unsigned At = 0; At < Pairs->getNumOperands(); At += 2)
          Inside |= ConstantRange(Bound(At), Bound(At + 1)).contains(L.Bits);
        L.Poison |= L.isOpen() || !Inside;
      }
    promise(Value, std::nullopt, I.hasMetadata(LLVMContext::MD_nonnull), I.hasMetadata(LLVMContext::MD_noundef));
  }

  Lanes callIntrinsic(const IntrinsicInst &I, ArrayRef<Lanes> Arguments) {
    Lanes In;
    for (const Lanes &Argument : Arguments)
      In.append(Argument);
    if (In.empty() || In.size() != Arguments.size())
      throw Stop{"an intrinsic is not supported"};
    if (I.isLifetimeStartOrEnd()) {
      if (!In.back().Poison) {
        Heap.forget(In.back().Bits);
        Heap.objectAt(In.back().Bits).Live = I.getIntrinsicID() == Intrinsic::lifetime_start;
      }
    } else if (isa<AssumeInst>(I)) {
      if (In[0].defined("an assumption").isZero())
        throw Stop{"an assumption is false"};
    } else if (isa<MemSetInst>(I) || isa<MemTransferInst>(I)) {
      if (In[3].Bits.isOne() && !In[2].Bits.isZero())
        record("a volatile transfer", {I.getArgOperand(0)->getType()}, {Arguments[0]});
      transfer(Heap, cast<MemIntrinsic>(I), In, As);
    } else {
      return intrinsic(I, In);
    }
    return {};
  }

  Object &objectNamed(StringRef Name) {
    if (const GlobalVariable *Global = Program.getNamedGlobal(Name))
      return Heap.objectAt(addressOf(Global));
    for (Object &O : Heap.objects())
      if (O.Name == Name)
        return O;
    throw Stop{Name.str() + " is gone"};
  }

  /// Gives the other thread its turn: at a fence, or just before the event of `Cause`.
  void synchronize(const Instruction &Cause, AtomicOrdering Order) {
    bool Releases = isReleaseOrStronger(Order), Acquires = isAcquireOrStronger(Order);
    uint64_t Moment = 2 * Events.size() + !isa<FenceInst>(Cause);
    bool IsOwn = Frames.size() == 1 && !isa<CallBase>(Cause);
    if (As == Role::Original)
      Other.decide(Heap, Moment, Releases, Acquires, IsOwn ? Sharing::AtOwnAtomics : Sharing::Always);
    else
      Other.repeat([&](StringRef Name) -> Object & { return objectNamed(Name); }, Moment, Releases, Acquires);
  }

  /// After an access. One to memory that no other thread reaches orders nothing, and LLVM may drop it.
  void order(const Instruction &I, const Lane &Pointer, AtomicOrdering Order) {
    if (!isStrongerThanMonotonic(Order) || Heap.objectAt(Pointer.Bits).Shared == Sharing::None)
      return;
    // Only its place among the others like it makes a seq_cst load or store more than one-sided.
    bool OneSided = Order == AtomicOrdering::SequentiallyConsistent && isa<LoadInst, StoreInst>(I);
    synchronize(I, !OneSided ? Order : isa<LoadInst>(I) ? AtomicOrdering::Acquire : AtomicOrdering::Release);
    record(std::string("a ") + toIRString(Order) + " access", {PointerType::get(I.getContext(), 0)}, {Lanes{Pointer}});
  }

  /// A declared function is the world outside: it sees its arguments and answers at random.
  /// The one named `synchronize` stands for a barrier or a lock.
  Lanes callOutside(const CallBase &Site, const Function &F, ArrayRef<Lanes> Arguments) {
    if (std::optional<Lanes> Known = callLibrary(Heap, F.getName(), Arguments))
      return *Known;
    SmallVector<Type *> Types;
    for (const Use &Argument : Site.args())
      Types.push_back(Argument->getType());
    if (F.getName() == "synchronize")
      synchronize(Site, AtomicOrdering::AcquireRelease);
    record(F.getName(), Types, Arguments);
    Lanes Answer;
    for (Type *T : laneTypes(F.getReturnType()))
      Answer.push_back(APInt(64, T->isPointerTy() ? 0 : Answers() >> 8).zextOrTrunc(laneWidth(T)));
    return Answer;
  }

  /// The call's result, or nothing if it unwinds.
  std::optional<Lanes> call(const CallBase &Site) {
    if (isa<NoAliasScopeDeclInst>(Site))
      return Lanes();
    if (Site.isInlineAsm())
      throw Stop{"inline assembly is not supported"};
    auto *F = dyn_cast_or_null<Function>(target(Site.getCalledOperand()));
    if (!F || F->getFunctionType() != Site.getFunctionType())
      throw Stop{"a call has no callee of its type"};
    SmallVector<Lanes> Arguments;
    for (unsigned I = 0; I < Site.arg_size(); I++) {
      Lanes &Argument = Arguments.emplace_back(get(Site.getArgOperand(I)));
      promise(Argument, Site.getAttributes().getParamAttrs(I));
      if (Site.isByValArgument(I)) {
        uint64_t Size = Layout.getTypeAllocSize(Site.getParamByValType(I));
        APInt Copy = Heap.allocate(Size);
        Heap.objectAt(Copy).Bytes = Heap.access(Argument[0], Size).vec();
        Argument = {Copy};
      }
    }
    auto *Intrinsic = dyn_cast<IntrinsicInst>(&Site);
    std::optional<Lanes> Result = Intrinsic            ? callIntrinsic(*Intrinsic, Arguments)
                                  : F->isDeclaration() ? callOutside(Site, *F, Arguments)
                                                       : call(*F, Arguments);
    if (!Result && Site.doesNotThrow())
      throw Stop{"a nounwind call unwinds"};
    if (Result) {
      promise(*Result, Site.getAttributes().getRetAttrs());
      promise(*Result, Site);
    }
    return Result;
  }

  std::optional<Lanes> call(const Function &F, ArrayRef<Lanes> Arguments) {
    if (Frames.size() > 200)
      throw Stop{"calls nest too deeply"};
    Frames.emplace_back();
    for (const Argument &Parameter : F.args()) {
      Lanes Value = Arguments[Parameter.getArgNo()];
      promise(Value, F.getAttributes().getParamAttrs(Parameter.getArgNo()));
      Frames.back().Values[&Parameter] = Value;
    }
    std::optional<Lanes> Result = body(F);
    if (Result)
      promise(*Result, F.getAttributes().getRetAttrs());
    for (const APInt &Alloca : Frames.back().Allocas)
      Heap.objectAt(Alloca).Live = false;
    Frames.pop_back();
    return Result;
  }

  std::optional<Lanes> body(const Function &F) {
    for (const BasicBlock *Block = &F.getEntryBlock();;) {
      const BasicBlock *Next = nullptr;
      for (const Instruction &I : make_range(Block->getFirstNonPHIIt(), Block->end())) {
        if (++Steps > StepLimit)
          throw Stop{"the run takes too many steps"};
        if (auto *Return = dyn_cast<ReturnInst>(&I))
          return Return->getReturnValue() ? get(Return->getReturnValue()) : Lanes();
        if (I.isTerminator() && !isa<InvokeInst>(I) && !isa<ResumeInst>(I)) {
          Next = successor(I);
          break;
        }
        std::optional<Lanes> Result;
        if (!isa<ResumeInst>(I))
          Result = isa<CallBase>(I) ? call(cast<CallBase>(I)) : compute(I);
        if (auto *Invoke = dyn_cast<InvokeInst>(&I))
          Next = Result ? Invoke->getNormalDest() : Invoke->getUnwindDest();
        else if (!Result)
          return std::nullopt;
        if (Result && !Result->empty())
          Frames.back().Values[&I] = std::move(*Result);
      }
      SmallVector<Lanes> Incoming;
      for (const PHINode &Phi : Next->phis())
        Incoming.push_back(get(Phi.getIncomingValueForBlock(Block)));
      for (auto [Phi, Value] : zip(Next->phis(), Incoming))
        Frames.back().Values[&Phi] = std::move(Value);
      Block = Next;
    }
  }

  const Value *target(const Value *Pointer) {
    return Addressed.lookup(scalar(Pointer).defined("a target").getLimitedValue(INT64_MAX));
  }

  const BasicBlock *successor(const Instruction &I) {
    if (auto *Branch = dyn_cast<BranchInst>(&I))
      return Branch->getSuccessor(Branch->isConditional() && scalar(Branch->getCondition()).defined("a condition").isZero());
    if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
      APInt Value = scalar(Switch->getCondition()).defined("a condition");
      for (auto Case : Switch->cases())
        if (Case.getCaseValue()->getValue() == Value)
          return Case.getCaseSuccessor();
      return Switch->getDefaultDest();
    }
    if (auto *Jump = dyn_cast<IndirectBrInst>(&I))
      for (const BasicBlock *Listed : Jump->successors())
        if (Listed == target(Jump->getAddress()))
          return Listed;
    throw Stop{std::string("control ends at ") + I.getOpcodeName()};
  }

  /// Where the member that `Indices` lead to starts among the lanes of `T`.
  static unsigned firstLane(Type *T, ArrayRef<unsigned> Indices) {
    unsigned First = 0;
    for (unsigned Index : Indices) {
      for (unsigned I = 0; I < Index; I++)
        First += laneTypes(memberType(T, I)).size();
      T = memberType(T, Index);
    }
    return First;
  }

  Lanes filled(Type *T, function_ref<Lane(unsigned)> Make) {
    Lanes Result;
    for (Type *Scalar : laneTypes(T))
      Result.push_back(Make(laneWidth(Scalar)));
    return Result;
  }

  Lanes touchMemory(const Instruction &I) {
    if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
      uint64_t Count = scalar(Alloca->getArraySize()).defined("a count").getLimitedValue(UINT32_MAX);
      return {Frames.back().Allocas.emplace_back(Heap.allocate(Layout.getTypeAllocSize(Alloca->getAllocatedType()) * Count))};
    }
    const Value *Operand = getLoadStorePointerOperand(&I);
    Lane Pointer = scalar(Operand);
    if (I.isVolatile())
      record(I.getOpcodeName(), {Operand->getType()}, {Lanes{Pointer}});
    if (As == Role::Original)
      checkClasses(Heap, I, Pointer, Layout.getTypeStoreSize(getLoadStoreType(&I)));
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      Heap.store(Pointer, getLoadStoreType(&I), Store->getAlign(), get(Store->getValueOperand()));
      order(I, Pointer, Store->getOrdering());
      return {};
    }
    Lanes Value = Heap.load(Pointer, I.getType(), getLoadStoreAlignment(&I));
    promise(Value, I);
    order(I, Pointer, cast<LoadInst>(I).getOrdering());
    return Value;
  }

  /// An atomicrmw or a cmpxchg.
  Lanes exchange(const Instruction &I) {
    Lane Pointer = scalar(I.getOperand(0)), Given = scalar(I.getOperand(1));
    Type *T = I.getOperand(1)->getType();
    if (I.isVolatile())
      record(I.getOpcodeName(), {I.getOperand(0)->getType()}, {Lanes{Pointer}});
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      Lane Old = Heap.load(Pointer, T, Update->getAlign())[0];
      Heap.store(Pointer, T, Update->getAlign(), {updated(Update->getOperation(), Old, Given)});
      order(I, Pointer, Update->getOrdering());
      return {Old};
    }
    auto &Swap = cast<AtomicCmpXchgInst>(I);
    Lane Old = Heap.load(Pointer, T, Swap.getAlign())[0];
    bool Succeeds = Old.defined("what a cmpxchg finds") == Given.defined("what a cmpxchg expects");
    if (Succeeds) {
      Heap.store(Pointer, T, Swap.getAlign(), get(Swap.getNewValOperand()));
      order(I, Pointer, Swap.getSuccessOrdering());
    } else if (isAcquireOrStronger(Swap.getFailureOrdering())) {
      // A failure stores nothing, so it releases nothing.
      order(I, Pointer, AtomicOrdering::Acquire);
    }
    return {Old, APInt(1, Succeeds)};
  }

  /// Whether the object's number cancels, if both operands have the same.
  static bool relatesTwoAddresses(const Instruction &I) {
    return (isa<ICmpInst>(I) || (I.getOpcode() == Instruction::Sub && !I.hasPoisonGeneratingFlags())) &&
           all_of(I.operands(), [](const Value *V) { return isa<PtrToIntOperator>(V) && V->getType()->isIntegerTy(64); });
  }

  Lanes compute(const Instruction &I) {
    if (isa<AllocaInst, LoadInst, StoreInst>(I))
      return touchMemory(I);
    if (isa<GetElementPtrInst>(I))
      return {address(cast<GEPOperator>(I))};
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
      return exchange(I);
    if (auto *Fence = dyn_cast<FenceInst>(&I)) {
      if (Fence->getSyncScopeID() == SyncScope::System)
        synchronize(I, Fence->getOrdering());
      return {};
    }
    if (isa<LandingPadInst>(I))
      return filled(I.getType(), [](unsigned Width) { return APInt(Width, 0); });
    if (I.getNumOperands() == 0)
      throw Stop{std::string(I.getOpcodeName()) + " is not supported"};

    Lanes A = get(I.getOperand(0)), B = I.getNumOperands() > 1 ? get(I.getOperand(1)) : Lanes();
    if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
      unsigned First = firstLane(I.getOperand(0)->getType(), Extract->getIndices());
      return Lanes(ArrayRef(A).slice(First, laneTypes(I.getType()).size()));
    }
    if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      copy(B, A.begin() + firstLane(I.getType(), Insert->getIndices()));
      return A;
    }
    if (isa<ExtractElementInst, InsertElementInst>(I)) {
      Lane Index = scalar(I.getOperand(I.getNumOperands() - 1));
      if (!Index.isDefined() || Index.Bits.uge(A.size()))
        return filled(I.getType(), Lane::poison);
      if (isa<ExtractElementInst>(I))
        return {A[Index.Bits.getZExtValue()]};
      A[Index.Bits.getZExtValue()] = B[0];
      return A;
    }
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      A.append(B);
      Lanes Result;
      for (int From : Shuffle->getShuffleMask())
        Result.push_back(From < 0 ? Lane::poison(A[0].width()) : A[From]);
      return Result;
    }
    if (isa<BitCastInst>(I))
      return reshape(A, I.getType());
    if (isa<SelectInst>(I)) {
      Lanes C = get(I.getOperand(2));
      for (unsigned At = 0; At < B.size(); At++)
        B[At] = choose(A[A.size() > 1 ? At : 0], B[At], C[At]);
      return B;
    }
    if (relatesTwoAddresses(I) && inOneObject(A[0], B[0]))
      for (Lane *Address : {&A[0], &B[0]})
        Address->Open &= UINT32_MAX;
    for (auto [At, L] : enumerate(A)) {
      if (isa<BinaryOperator>(I))
        L = binary(I, L, B[At]);
      else if (auto *Compare = dyn_cast<ICmpInst>(&I))
        L = compare(*Compare, L, B[At], As);
      else if (auto *Cast = dyn_cast<CastInst>(&I))
        L = convert(*Cast, L, As);
      else if (!isa<FreezeInst>(I))
        throw Stop{std::string(I.getOpcodeName()) + " is not supported"};
      else if (L.Poison)
        L = arbitrary(L.width(), As);
    }
    return A;
  }

  const Module &Program;
  const DataLayout &Layout;
  Role As;
  OtherThread &Other;
  std::minstd_rand Answers;
  uint64_t StepLimit;
  std::vector<Frame> Frames;
  DenseMap<const Value *, APInt> Addresses;
  DenseMap<uint64_t, const Value *> Addressed;
};
