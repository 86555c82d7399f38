// What each integer operation gives on one lane, poison included, as the LangRef has it.
#pragma once

#include "value.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

/// The result of an operation whose open bits we do not follow one by one.
inline Lane blurred(const APInt &Bits, bool Open, bool Poison) {
  unsigned Width = Bits.getBitWidth();
  return {Bits, Open ? APInt::getAllOnes(Width) : APInt(Width, 0), Poison};
}

inline Lane divide(const Instruction &I, const Lane &A, const Lane &B) {
  const APInt &X = A.Bits, &Y = B.defined("a divisor");
  unsigned Opcode = I.getOpcode();
  bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  if (Y.isZero() || (Signed && Y.isAllOnes() && (!A.isDefined() || X.isMinSignedValue())))
    throw Stop{"a division overflows or is by zero"};
  APInt Remainder = Signed ? X.srem(Y) : X.urem(Y);
  if (Opcode == Instruction::URem || Opcode == Instruction::SRem)
    return blurred(Remainder, A.isOpen(), A.Poison);
  bool Inexact = I.isExact() && (A.isOpen() || !Remainder.isZero());
  return blurred(Signed ? X.sdiv(Y) : X.udiv(Y), A.isOpen(), A.Poison || Inexact);
}

inline Lane shift(const Instruction &I, const Lane &A, const Lane &B) {
  if (B.isOpen() || B.Bits.uge(A.width()))
    return Lane::poison(A.width());
  unsigned By = B.Bits.getZExtValue();
  const APInt &X = A.Bits;
  if (I.getOpcode() == Instruction::Shl) {
    bool Lost = (I.hasNoUnsignedWrap() && X.shl(By).lshr(By) != X) || (I.hasNoSignedWrap() && X.shl(By).ashr(By) != X);
    return {X.shl(By), A.Open.shl(By), Lost};
  }
  bool Lost = I.isExact() && X.countr_zero() < By;
  return I.getOpcode() == Instruction::LShr ? Lane(X.lshr(By), A.Open.lshr(By), Lost)
                                            : Lane(X.ashr(By), A.Open.ashr(By), Lost);
}

inline Lane binary(const Instruction &I, const Lane &A, const Lane &B) {
  if (I.isIntDivRem())
    return divide(I, A, B);
  bool Open = A.isOpen() || B.isOpen();
  if (A.Poison || B.Poison || (Open && I.hasPoisonGeneratingFlags()))
    return Lane::poison(A.width());
  if (I.isShift())
    return shift(I, A, B);

  const APInt &X = A.Bits, &Y = B.Bits;
  auto Wrapping = [&](auto Unsigned, auto Signed) {
    bool UnsignedWrap, SignedWrap;
    APInt Result = (X.*Unsigned)(Y, UnsignedWrap);
    (void)(X.*Signed)(Y, SignedWrap);
    return blurred(Result, Open, (I.hasNoUnsignedWrap() && UnsignedWrap) || (I.hasNoSignedWrap() && SignedWrap));
  };
  switch (I.getOpcode()) {
  case Instruction::Add: return Wrapping(&APInt::uadd_ov, &APInt::sadd_ov);
  case Instruction::Sub: return Wrapping(&APInt::usub_ov, &APInt::ssub_ov);
  case Instruction::Mul: return Wrapping(&APInt::umul_ov, &APInt::smul_ov);
  case Instruction::Xor: return {X ^ Y, A.Open | B.Open, false};
  case Instruction::And: return {X & Y, (A.Open | B.Open) & (A.Open | X) & (B.Open | Y), false};
  case Instruction::Or:
    return {X | Y, (A.Open | B.Open) & (A.Open | ~X) & (B.Open | ~Y),
            cast<PossiblyDisjointInst>(I).isDisjoint() && X.intersects(Y)};
  default: throw Stop{std::string(I.getOpcodeName()) + " is not supported"};
  }
}

inline bool inOneObject(const Lane &A, const Lane &B) { return (A.Bits ^ B.Bits).isIntN(32); }

inline Lane compare(const ICmpInst &I, const Lane &A, const Lane &B, Role As) {
  bool Open = A.isOpen() || B.isOpen();
  bool SignsDiffer = I.hasSameSign() && (Open || A.Bits.isNegative() != B.Bits.isNegative());
  APInt Result(1, ICmpInst::compare(A.Bits, B.Bits, I.getPredicate()));
  // Which of two objects comes first differs between two runs.
  Open |= As == Role::Original && I.isRelational() && I.getOperand(0)->getType()->isPointerTy() &&
          !inOneObject(A, B);
  Open &= !I.isEquality() || (A.Bits ^ B.Bits).isSubsetOf(A.Open | B.Open);
  return blurred(Result, Open, A.Poison || B.Poison || SignsDiffer);
}

/// A bitcast, with the first lane in the low bits. A lane is poison if any of its bits was.
inline Lanes reshape(ArrayRef<Lane> From, Type *To) {
  unsigned Width = From[0].width(), Size = Width * From.size();
  APInt Bits(Size, 0), Open(Size, 0), Poison(Size, 0);
  for (auto [At, L] : enumerate(From)) {
    Bits.insertBits(L.Bits, At * Width);
    Open.insertBits(L.Open, At * Width);
    if (L.Poison)
      Poison.setBits(At * Width, (At + 1) * Width);
  }
  Lanes Result;
  for (unsigned At = 0, Step = laneWidth(To->getScalarType()); At < Size; At += Step)
    Result.push_back({Bits.extractBits(Step, At), Open.extractBits(Step, At), !Poison.extractBits(Step, At).isZero()});
  return Result;
}

inline Lane convert(const CastInst &I, const Lane &A, Role As) {
  unsigned To = laneWidth(I.getType()->getScalarType()), From = A.width();
  bool Poison = A.Poison || (A.isOpen() && I.hasPoisonGeneratingFlags());
  switch (I.getOpcode()) {
  case Instruction::SExt: return {A.Bits.sext(To), A.Open.sext(To), Poison};
  case Instruction::ZExt: return {A.Bits.zext(To), A.Open.zext(To), Poison || (I.hasNonNeg() && A.Bits.isNegative())};
  case Instruction::IntToPtr: return {A.Bits.zextOrTrunc(To), A.Open.zextOrTrunc(To), Poison};
  case Instruction::PtrToInt: {
    // The upper half is the object's number, which differs between two runs.
    bool Numbered = As == Role::Original && !A.Bits.isZero();
    return {A.Bits.zextOrTrunc(To), (A.Open | APInt::getHighBitsSet(64, Numbered ? 32 : 0)).zextOrTrunc(To), Poison};
  }
  case Instruction::Trunc: {
    APInt Low = A.Bits.trunc(To);
    bool Lost = (I.hasNoUnsignedWrap() && Low.zext(From) != A.Bits) || (I.hasNoSignedWrap() && Low.sext(From) != A.Bits);
    return {Low, A.Open.trunc(To), Poison || Lost};
  }
  default: throw Stop{std::string(I.getOpcodeName()) + " is not supported"};
  }
}

inline Lane choose(const Lane &Condition, const Lane &A, const Lane &B) {
  if (Condition.isDefined())
    return Condition.Bits.isOne() ? A : B;
  return blurred(A.Bits, true, Condition.Poison || A.Poison || B.Poison);
}

/// An intrinsic that computes on scalar integers.
inline Lanes intrinsic(const IntrinsicInst &I, ArrayRef<Lane> In) {
  bool Open = any_of(In, [](const Lane &L) { return L.isOpen(); });
  bool Poison = any_of(In, [](const Lane &L) { return L.Poison; });
  const APInt &X = In[0].Bits, &Y = In[In.size() > 1].Bits;
  unsigned Width = X.getBitWidth();
  auto Give = [&](const APInt &Result) { return Lanes{blurred(Result, Open, Poison)}; };
  // The second argument says whether the one awkward input gives poison.
  auto Unless = [&](bool Awkward, const APInt &Result) {
    Poison |= Y.isOne() && (Awkward || Open);
    return Give(Result);
  };
  auto Checked = [&](auto Operation) {
    bool Overflow;
    APInt Result = (X.*Operation)(Y, Overflow);
    return Lanes{blurred(Result, Open, Poison), blurred(APInt(1, Overflow), Open, Poison)};
  };
  auto Order = [&](bool Less) {
    unsigned To = laneWidth(I.getType());
    return Give(Less ? APInt::getAllOnes(To) : APInt(To, X != Y));
  };
  switch (I.getIntrinsicID()) {
  case Intrinsic::expect: return {In[0]};
  case Intrinsic::is_constant: return {blurred(APInt(1, isa<Constant>(I.getArgOperand(0))), false, false)};
  case Intrinsic::smin: return Give(APIntOps::smin(X, Y));
  case Intrinsic::smax: return Give(APIntOps::smax(X, Y));
  case Intrinsic::umin: return Give(APIntOps::umin(X, Y));
  case Intrinsic::umax: return Give(APIntOps::umax(X, Y));
  case Intrinsic::uadd_sat: return Give(X.uadd_sat(Y));
  case Intrinsic::sadd_sat: return Give(X.sadd_sat(Y));
  case Intrinsic::usub_sat: return Give(X.usub_sat(Y));
  case Intrinsic::ssub_sat: return Give(X.ssub_sat(Y));
  case Intrinsic::ucmp: return Order(X.ult(Y));
  case Intrinsic::scmp: return Order(X.slt(Y));
  case Intrinsic::bswap: return Give(X.byteSwap());
  case Intrinsic::bitreverse: return Give(X.reverseBits());
  case Intrinsic::ctpop: return Give(APInt(Width, X.popcount()));
  case Intrinsic::ctlz: return Unless(X.isZero(), APInt(Width, X.countl_zero()));
  case Intrinsic::cttz: return Unless(X.isZero(), APInt(Width, X.countr_zero()));
  case Intrinsic::abs: return Unless(X.isMinSignedValue(), X.abs());
  case Intrinsic::fshl: return Give(X.concat(Y).shl(In[2].Bits.urem(Width)).lshr(Width).trunc(Width));
  case Intrinsic::fshr: return Give(X.concat(Y).lshr(In[2].Bits.urem(Width)).trunc(Width));
  case Intrinsic::uadd_with_overflow: return Checked(&APInt::uadd_ov);
  case Intrinsic::sadd_with_overflow: return Checked(&APInt::sadd_ov);
  case Intrinsic::usub_with_overflow: return Checked(&APInt::usub_ov);
  case Intrinsic::ssub_with_overflow: return Checked(&APInt::ssub_ov);
  case Intrinsic::umul_with_overflow: return Checked(&APInt::umul_ov);
  case Intrinsic::smul_with_overflow: return Checked(&APInt::smul_ov);
  default: throw Stop{I.getCalledFunction()->getName().str() + " is not supported"};
  }
}

/// What an atomicrmw leaves in memory.
inline Lane updated(AtomicRMWInst::BinOp Operation, const Lane &Old, const Lane &Given) {
  if (Operation == AtomicRMWInst::Xchg)
    return Given;
  if (Old.Poison || Given.Poison)
    return Lane::poison(Old.width());
  const APInt &A = Old.Bits, &B = Given.Bits;
  auto Bits = [&] {
    switch (Operation) {
    case AtomicRMWInst::Add: return A + B;
    case AtomicRMWInst::Sub: return A - B;
    case AtomicRMWInst::And: return A & B;
    case AtomicRMWInst::Nand: return ~(A & B);
    case AtomicRMWInst::Or: return A | B;
    case AtomicRMWInst::Xor: return A ^ B;
    case AtomicRMWInst::Max: return APIntOps::smax(A, B);
    case AtomicRMWInst::Min: return APIntOps::smin(A, B);
    case AtomicRMWInst::UMax: return APIntOps::umax(A, B);
    case AtomicRMWInst::UMin: return APIntOps::umin(A, B);
    default: throw Stop{"an atomicrmw is not supported"};
    }
  };
  return blurred(Bits(), Old.isOpen() || Given.isOpen(), false);
}
