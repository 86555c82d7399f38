// Makes LLVM's machine instructions of ours. The target's enums are private, but their names are not.

#include "generator.h"

#if LV_HAS_GENERATOR
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/MC/MCContext.h"
#include "llvm/Target/TargetMachine.h"
#include <atomic>
#include <mutex>

using namespace llvm;

namespace lv::machine {
namespace {

std::string spell(decltype(Callbacks::opcode_name) Ask, uint16_t Number) {
  std::string Name;
  Ask(Number, [](void *Out, Text Heard) { *static_cast<std::string *>(Out) = Heard.ref(); }, &Name);
  return Name;
}

/// LLVM's numbers for our opcodes, registers and relocations. They hold for the whole process.
class Numbers {
public:
  static Numbers &get(const TargetSubtargetInfo &Target, const Callbacks &Rust) {
    static Numbers Only(Target, Rust);
    return Only;
  }

  /// An opcode is looked up when it is first needed, since a small module needs few.
  unsigned opcode(const TargetInstrInfo &Info, uint16_t Ours) {
    unsigned Known = Opcodes[Ours].load(std::memory_order_relaxed);
    if (!Known)
      Opcodes[Ours].store(Known = find(Info, spell(Rust.opcode_name, Ours)), std::memory_order_relaxed);
    return Known;
  }

  void findAll(const TargetInstrInfo &Info) {
    std::call_once(HasFoundAll, [&] {
      for (uint16_t Ours = 0; Ours != Rust.opcodes; ++Ours)
        if (!spell(Rust.opcode_name, Ours).empty())
          opcode(Info, Ours);
    });
  }

  /// The pseudo instructions come first, and each kind is in the order of its names, but for LLVM's own.
  static unsigned find(const TargetInstrInfo &Info, StringRef Name) {
    unsigned First = TargetOpcode::GENERIC_OP_END + 1, End = Info.getNumOpcodes();
    auto Partition = [](unsigned Low, unsigned High, auto IsBefore) { return *partition_point(seq(Low, High), IsBefore); };
    unsigned Real = Partition(First, End - 1, [&](unsigned K) { return Info.get(K).isPseudo(); });
    for (auto [Low, High] : {std::pair(Real, End), std::pair(First, Real)})
      if (unsigned K = Partition(Low, High - 1, [&](unsigned K) { return Info.getName(K) < Name; }); Info.getName(K) == Name)
        return K;
    for (unsigned K = 0; K != End; ++K)
      if (Info.getName(K) == Name)
        return K;
    report_fatal_error("LLVMVulkan: this LLVM has no instruction " + Name + "; set LV_GENERATOR=llvm", false);
  }

  SmallVector<MCPhysReg, 0> Registers;
  unsigned Relocations[size_t(Relocation::Tlsgd) + 1] = {};

private:
  Numbers(const TargetSubtargetInfo &Target, const Callbacks &Rust)
      : Rust(Rust), Opcodes(new std::atomic<uint32_t>[Rust.opcodes]()) {
    StringMap<MCPhysReg> Named;
    for (unsigned K = 1; K < Target.getRegisterInfo()->getNumRegs(); ++K)
      Named[Target.getRegisterInfo()->getName(K)] = K;
    for (uint16_t Ours = 0; Ours != Rust.registers; ++Ours)
      Registers.push_back(Named.lookup(spell(Rust.register_name, Ours)));
    const StringRef Names[] = {"", "x86-plt", "x86-gotpcrel", "x86-tpoff", "x86-gottpoff", "x86-tlsgd"};
    for (auto [Flag, Name] : Target.getInstrInfo()->getSerializableDirectMachineOperandTargetFlags())
      if (auto *Found = llvm::find(Names, Name); Found != std::end(Names))
        Relocations[Found - Names] = Flag;
  }

  const Callbacks &Rust;
  std::unique_ptr<std::atomic<uint32_t>[]> Opcodes;
  std::once_flag HasFoundAll;
};

class Builder {
public:
  Builder(MachineFunction &MF, const RawCode &Own, const Callbacks &Rust)
      : MF(MF), Own(Own), Info(*MF.getSubtarget().getInstrInfo()), Known(Numbers::get(MF.getSubtarget(), Rust)) {}

  void run() {
    if (Own.is_verified)
      Known.findAll(Info);
    using Property = MachineFunctionProperties::Property;
    MF.getProperties().set(Property::NoPHIs).set(Property::NoVRegs).set(Property::TiedOpsRewritten);
    MF.getRegInfo().leaveSSA();
    addObjects();
    addBlocks();
    addTables();
    const Instruction *Next = Own.instructions.begin();
    const Operand *Operands = Own.operands.begin();
    const uint32_t *Successor = Own.successors.begin();
    for (auto [Listed, Made] : zip(Own.blocks, Blocks)) {
      Here = Made;
      if (Listed.pad)
        addLabel(MF.addLandingPad(Here), DebugLoc());
      for (const Instruction *End = Next + Listed.instructions; Next != End; Operands += Next++->operands)
        add(*Next, {Operands, Next->operands});
      for (uint32_t K = 0; K != Listed.successors; ++K)
        Here->addSuccessorWithoutProb(Blocks[*Successor++]);
    }
    if (Own.frame.may_use_pointer && MF.getSubtarget().getFrameLowering()->hasFP(MF))
      report_fatal_error("LLVMVulkan: " + MF.getName() + " needs a frame pointer that we did not foresee", false);
    MF.getRegInfo().freezeReservedRegs();
  }

private:
  void addObjects() {
    MachineFrameInfo &Frame = MF.getFrameInfo();
    for (const Object &Listed : Own.objects) {
      if (Listed.purpose == Purpose::Incoming) {
        Objects.push_back(Frame.CreateFixedObject(Listed.size, Listed.offset, /*IsImmutable=*/false));
        continue;
      }
      Objects.push_back(Frame.CreateStackObject(Listed.size, Align(1ull << Listed.alignment), Listed.purpose == Purpose::Spill));
      Frame.setObjectSSPLayout(Objects.back(), MachineFrameInfo::SSPLayoutKind(Listed.protection));
      if (Listed.purpose == Purpose::Guard)
        Frame.setStackProtectorIndex(Objects.back());
    }
    if (Own.frame.is_dynamic)
      Frame.CreateVariableSizedObject(Align(1), nullptr);
    Frame.setHasCalls(Own.frame.has_calls);
    Frame.setAdjustsStack(Own.frame.has_calls);
    Frame.setHasTailCall(Own.frame.has_tail_calls);
    Frame.setFrameAddressIsTaken(Own.frame.gives_address);
    for (const Home &Listed : Own.homes) {
      auto *Record = static_cast<DbgVariableRecord *>(as<DbgRecord>(Listed.record));
      DIExpression *Expression = Record->getExpression();
      if (Listed.offset != 0)
        Expression = DIExpression::prepend(Expression, DIExpression::ApplyOffset, Listed.offset);
      MF.setVariableDbgInfo(Record->getVariable(), Expression, Objects[Listed.object], Record->getDebugLoc());
    }
  }

  void addBlocks() {
    for (const Block &Listed : Own.blocks) {
      MachineBasicBlock *Made = MF.CreateMachineBasicBlock(as<BasicBlock>(Listed.pad ? Listed.pad : Listed.label));
      MF.push_back(Made);
      Blocks.push_back(Made);
      Made->setIsEHPad(Listed.pad);
      if (Listed.label)
        Made->setAddressTakenIRBlock(as<BasicBlock>(Listed.label));
      Made->setAlignment(Align(1ull << Listed.alignment), Listed.most_padding);
    }
  }

  void addTables() {
    for (const Pooled &Listed : Own.constants) {
      auto *Words = ConstantDataArray::get(MF.getFunction().getContext(), ArrayRef(Listed.words, Listed.bytes / 8));
      Constants.push_back(MF.getConstantPool()->getConstantPoolIndex(Words, Align(Listed.bytes)));
    }
    auto Kind = MF.getTarget().isPositionIndependent() ? MachineJumpTableInfo::EK_LabelDifference32
                                                       : MachineJumpTableInfo::EK_BlockAddress;
    std::vector<MachineBasicBlock *> Table;
    for (uint32_t Entry : Own.tables)
      if (Entry != NO_BLOCK)
        Table.push_back(Blocks[Entry]);
      else
        MF.getOrCreateJumpTableInfo(Kind)->createJumpTableIndex(std::exchange(Table, {}));
  }

  MachineOperand registerOf(RegisterName Name, bool IsWritten = false, bool IsImplied = false) const {
    return MachineOperand::CreateReg(Known.Registers[Name], IsWritten, IsImplied, /*isKill=*/false,
                                     /*isDead=*/IsWritten && IsImplied);
  }

  MachineOperand referentOf(const Operand &O) {
    unsigned Flags = Known.Relocations[size_t(O.relocation)];
    switch (O.referent) {
    case Referent::Number:
      return MachineOperand::CreateImm(O.value + O.offset);
    case Referent::Block:
      return MachineOperand::CreateMBB(Blocks[O.value]);
    case Referent::Object:
      return MachineOperand::CreateImm(O.offset);
    case Referent::Constant:
      return MachineOperand::CreateCPI(Constants[O.value], O.offset);
    case Referent::Table:
      return MachineOperand::CreateJTI(O.value);
    case Referent::Global:
      return MachineOperand::CreateGA(as<GlobalValue>(O.value), O.offset, Flags);
    case Referent::Library:
      return MachineOperand::CreateES(as<char>(O.value), Flags);
    case Referent::Label:
      return MachineOperand::CreateBA(as<BlockAddress>(O.value), O.offset);
    case Referent::TypeNumber:
      return MachineOperand::CreateImm(MF.getTypeIDFor(as<GlobalValue>(O.value)));
    }
    llvm_unreachable("Rust makes no other referent");
  }

  void addOperand(MachineInstr &I, const Operand &O) {
    if (O.shape == Shape::Plain)
      return I.addOperand(MF, referentOf(O));
    if (O.shape != Shape::Memory)
      return I.addOperand(MF, registerOf(O.base, O.shape == Shape::Written || O.shape == Shape::Clobbered,
                                         O.shape == Shape::Implied || O.shape == Shape::Clobbered));
    I.addOperand(MF, O.referent == Referent::Object ? MachineOperand::CreateFI(Objects[O.value]) : registerOf(O.base));
    I.addOperand(MF, MachineOperand::CreateImm(O.scale));
    I.addOperand(MF, registerOf(O.index));
    I.addOperand(MF, referentOf(O));
    I.addOperand(MF, registerOf(O.segment));
  }

  MCSymbol *addLabel(MCSymbol *Label, const DebugLoc &At) {
    BuildMI(Here, At, Info.get(TargetOpcode::EH_LABEL)).addSym(Label);
    return Label;
  }

  /// The operands that an opcode implies are left out, but for the few that a later pass reads.
  void add(const Instruction &Listed, ArrayRef<Operand> Operands) {
    unsigned Opcode = Known.opcode(Info, Listed.opcode);
    if (Opcode == TargetOpcode::DBG_VALUE)
      return addStatement(*static_cast<DbgVariableRecord *>(as<DbgRecord>(Listed.source)), Operands);
    static const DebugLoc Nowhere;
    const DebugLoc &At = Listed.source && HasLocations ? as<llvm::Instruction>(Listed.source)->getDebugLoc() : Nowhere;
    MCSymbol *Begin = Listed.pad != NO_BLOCK ? addLabel(MF.getContext().createTempSymbol(), At) : nullptr;
    MachineInstr *I = MF.CreateMachineInstr(Info.get(Opcode), At, /*NoImplicit=*/true);
    if (Opcode == TargetOpcode::INLINEASM)
      addAssembly(*I, *as<CallBase>(Listed.source), Operands);
    else
      for (const Operand &O : Operands)
        addOperand(*I, O);
    if (Info.isFrameInstr(*I) || I->getDesc().isConditionalBranch())
      I->addImplicitDefUseOperands(MF);
    Here->push_back(I);
    if (Begin)
      MF.addInvoke(Blocks[Listed.pad], Begin, addLabel(MF.getContext().createTempSymbol(), At));
  }

  void addAssembly(MachineInstr &I, const CallBase &Call, ArrayRef<Operand> Operands) {
    auto &Assembly = *cast<InlineAsm>(Call.getCalledOperand());
    MF.setHasInlineAsm(true);
    if (Assembly.isAlignStack())
      MF.getFrameInfo().setAdjustsStack(true), MF.getFrameInfo().setHasCalls(true);
    I.addOperand(MF, MachineOperand::CreateES(Assembly.getAsmString().data()));
    I.addOperand(MF, MachineOperand::CreateImm(InlineAsm::Extra_HasSideEffects |
                                               Assembly.isAlignStack() * InlineAsm::Extra_IsAlignStack |
                                               Assembly.getDialect() * InlineAsm::Extra_AsmDialect));
    for (const Operand &O : Operands) {
      using Kind = InlineAsm::Kind;
      const Kind ByShape[] = {Kind::Imm, Kind::RegUse, Kind::RegDef, Kind::RegUse, Kind::Clobber, Kind::Mem};
      InlineAsm::Flag Flag(ByShape[size_t(O.shape)], O.shape == Shape::Memory ? 5 : 1);
      if (O.shape == Shape::Memory)
        Flag.setMemConstraint(InlineAsm::ConstraintCode::m);
      I.addOperand(MF, MachineOperand::CreateImm(Flag));
      addOperand(I, O);
    }
    if (MDNode *Where = Call.getMetadata("srcloc"))
      I.addOperand(MF, MachineOperand::CreateMetadata(Where));
  }

  void addStatement(const DbgVariableRecord &Record, ArrayRef<Operand> Operands) {
    const DIExpression *Expression = Record.getExpression();
    bool IsList = Record.hasArgList() && !Operands.empty(), IsIndirect = Record.isDbgDeclare() && !Operands.empty();
    bool IsBare = !Record.isDbgDeclare() && !Expression->isComplex();
    SmallVector<MachineOperand, 2> Locations;
    for (auto [K, O] : enumerate(Operands)) {
      SmallVector<uint64_t, 6> Steps;
      if (O.shape == Shape::Memory && IsBare && !IsList && O.offset == 0)
        IsIndirect = true;
      else if (O.shape == Shape::Memory && O.scale == 8)
        Steps = {dwarf::DW_OP_deref};
      else if (O.shape == Shape::Memory)
        Steps = {dwarf::DW_OP_deref_size, O.scale};
      DIExpression::appendOffset(Steps, O.offset);
      if (!Steps.empty() || (IsList && IsBare))
        Expression = DIExpression::appendOpsToArg(Expression, Steps, K, /*StackValue=*/IsBare);
      Locations.push_back(O.referent == Referent::Object ? MachineOperand::CreateFI(Objects[O.value])
                          : O.shape == Shape::Read       ? registerOf(O.base)
                                                         : MachineOperand::CreateImm(O.value));
    }
    if (Operands.empty()) {
      if (Expression->getNumElements() != 0)
        Expression = DIExpression::convertToUndefExpression(Expression);
      Locations.push_back(MachineOperand::CreateReg(0, false));
    }
    Here->push_back(BuildMI(MF, Record.getDebugLoc(), Info.get(IsList ? TargetOpcode::DBG_VALUE_LIST : TargetOpcode::DBG_VALUE),
                            IsIndirect, Locations, Record.getVariable(), Expression));
  }

  MachineFunction &MF;
  const RawCode &Own;
  const TargetInstrInfo &Info;
  Numbers &Known;
  const bool HasLocations = MF.getFunction().getSubprogram();
  SmallVector<int, 16> Objects;
  SmallVector<unsigned> Constants;
  SmallVector<MachineBasicBlock *, 32> Blocks;
  MachineBasicBlock *Here = nullptr;
};

} // namespace

void build(MachineFunction &MF, const RawCode &Own, const Callbacks &Rust) { Builder(MF, Own, Rust).run(); }

void markEntry(MachineFunction &MF) {
  const TargetInstrInfo &Info = *MF.getSubtarget().getInstrInfo();
  static const unsigned Mark = Numbers::find(Info, "ENDBR64");
  BuildMI(MF.front(), MF.front().begin(), DebugLoc(), Info.get(Mark));
}

} // namespace lv::machine
#endif
