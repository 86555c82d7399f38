"""Loads the library, optimizes a module and unloads it, twice: unloader.py LIBLLVM LIBRARY FILE."""

import _ctypes
import ctypes
import sys
from ctypes import byref, c_void_p

llvm = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
llvm.LLVMContextCreate.restype = c_void_p
for _ in range(2):
    context, text, module, problem = c_void_p(llvm.LLVMContextCreate()), c_void_p(), c_void_p(), c_void_p()
    assert not llvm.LLVMCreateMemoryBufferWithContentsOfFile(
        sys.argv[3].encode(), byref(text), byref(problem)
    )
    assert not llvm.LLVMParseIRInContext(context, text, byref(module), byref(problem))
    library = ctypes.CDLL(sys.argv[2])
    library.lv_run_pipeline.restype = c_void_p
    assert library.lv_run_pipeline(module, b"lv-pipeline") is None
    _ctypes.dlclose(library._handle)
