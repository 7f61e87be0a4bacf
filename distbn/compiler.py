"""From Python functions to machine code and back. This rests on Numba's internals.

Numba optimises and assembles each function on its own, and again within each of its callers. Here
it only translates, and LLVM optimises a group of kernels once, with all that they call. The result
loads without Numba's compiler, whose tables take longer to fill than a small search takes.

That depends on the format of object files, so other platforms get `compile_with_numba`.
"""

import ctypes
import platform
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import _dynfunc
from numba.core import codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import _nrt_python

KNOWN_PLATFORM = (sys.platform, platform.machine()) == ("linux", "x86_64")
"""Whether `translate`, `assemble` and `load` are known to work here."""

compiler_lock = global_compiler_lock
"""Neither Numba nor LLVM may be used by two threads at once."""


class Source(NamedTuple):
    function: Any
    signature: Any
    allocates: bool
    inline: bool

    def options(self) -> dict[str, Any]:
        shared = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return shared | {"_nrt": self.allocates, "forceinline": self.inline}


class Symbols(NamedTuple):
    """The parts of one kernel in an object file."""

    body: str
    wrapper: str  # converts the arguments and the result for Python
    environment: str  # a pointer, through which the wrapper finds `constants`
    constants: list[Any]


class MachineCode(NamedTuple):
    object_file: bytes
    kernels: list[Symbols]


class Loaded(NamedTuple):
    call: Callable[..., Any]
    address: int


@cache
def target() -> str:
    """All that machine code depends on, besides its source."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = EXTENSION_SUFFIXES[0], np.__version__, numba.__version__, llvm.llvm_version_info
    settings = numba.config.BOUNDSCHECK, numba.config.USING_SVML, int(numba.config.OPT)
    return repr((processor, versions, settings))


def compile_with_numba(source: Source, folder: Path | None) -> Loaded:
    """Numba's ordinary way, with its own cache in `folder`."""
    dispatcher = CPUDispatcher(source.function, targetoptions=source.options())
    if folder:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = previous
    dispatcher.compile(source.signature)
    dispatcher.disable_compile()
    [compiled] = dispatcher.overloads.values()
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return Loaded(dispatcher, address)


def translate(source: Source) -> Any:
    """A Numba function that holds no machine code, for other Numba functions to call."""
    flags, context = compiler.Flags(), cpu_target.target_context
    function, signature = source.function, source.signature
    cpu_target.options.parse_as_flags(flags, source.options())
    flags.no_compile = flags.no_cpython_wrapper = True
    compiled = compiler.compile_extra(
        context.typing_context,
        context,
        function,
        signature.args,
        signature.return_type,
        flags,
        locals={},
        library=_Unoptimised(context.codegen(), function.__name__),
    )
    # Numba finds a callee's code by its entry point, for which any object will do.
    context.insert_user_function(function, compiled.fndesc, [compiled.library])
    dispatcher = CPUDispatcher(function)
    dispatcher.overloads[signature.args] = compiled._replace(entry_point=function)
    dispatcher.disable_compile()
    return dispatcher


def assemble(translations: Sequence[Any]) -> MachineCode:
    """One object file, in which Python can call each of these functions."""
    library = _Unoptimised(cpu_target.target_context.codegen(), "kernels")
    kernels = [_add_with_wrapper(library, *each.overloads.values()) for each in translations]
    module = llvm.parse_bitcode(library.serialize_using_bitcode()[-1])
    _keep_public(module, kernels)
    machine = library.codegen._tm
    _optimise(module, machine)
    if any(each.name.startswith("numba.dynamic.globals") for each in module.global_variables):
        raise TypeError("A kernel uses a global array or pointer. Pass that as an argument.")
    return MachineCode(machine.emit_object(module), kernels)


def load(code: MachineCode, sources: Sequence[Source]) -> list[Loaded]:
    """`sources` are those of the kernels in `code`, in the same order."""
    _register_runtime()
    # An engine for each file, since files from different processes may use the same names.
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    use_lmm = numba.config.USE_LLVMLITE_MEMORY_MANAGER
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, use_lmm=use_lmm)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    return [
        Loaded(
            _checking_types(_entry_point(engine, symbols, source.function), source),
            engine.get_function_address(symbols.body),
        )
        for symbols, source in zip(code.kernels, sources, strict=True)
    ]


class _Unoptimised(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the code, since each caller gets a copy."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self.codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _add_with_wrapper(library: Any, compiled: Any) -> Symbols:
    context, names, environment = compiled.target_context, compiled.fndesc, compiled.environment
    library.add_linking_library(compiled.library)
    with context.push_code_library(library):
        context.create_cpython_wrapper(
            library, names, environment, compiled.call_helper, release_gil=True
        )
    wrapper = names.llvm_cpython_wrapper_name
    return Symbols(names.llvm_func_name, wrapper, names.env_name, list(environment.consts))


def _keep_public(module: Any, kernels: Sequence[Symbols]) -> None:
    """LLVM may drop a private function's unused arguments: most fields of a named tuple."""
    for function in module.functions:
        if not function.is_declaration:
            function.linkage = "private"
    for symbols in kernels:
        module.get_function(symbols.body).linkage = "external"
        wrapper = module.get_function(symbols.wrapper)
        wrapper.linkage = "external"
        for attribute in ("noinline", "optnone"):  # it is long, and mostly calls Python
            wrapper.add_function_attribute(attribute)


def _optimise(module: Any, machine: Any) -> None:
    # Level 3 and unrolling take half as long again, and the searches are no faster for them.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = False
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    pruning = llvm.create_new_module_pass_manager()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.add_dead_arg_elimination_pass()
    pruning.run(module, llvm.create_pass_builder(machine, tuning))
    builder = llvm.create_pass_builder(machine, tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()  # drops needless counting of references
    passes.run(module, builder)


@cache
def _register_runtime() -> None:
    """Name Numba's C functions to the linker. Making the context names all but the allocator's."""
    cpu_target.target_context.codegen()
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def _entry_point(engine: Any, symbols: Symbols, function: Callable[..., Any]) -> Any:
    environment = _dynfunc.Environment(function.__globals__)
    environment.consts[:] = symbols.constants
    pointer = engine.get_global_value_address(symbols.environment)
    ctypes.c_void_p.from_address(pointer).value = id(environment)
    module, wrapper = sys.modules[function.__module__], engine.get_function_address(symbols.wrapper)
    return _dynfunc.make_function(module, function.__name__, "", wrapper, environment, (engine,))


def _checking_types(entry_point: Any, source: Source) -> Any:
    """A wrapper trusts its arguments. A dispatcher refuses those of other types."""
    dispatcher = CPUDispatcher(source.function, targetoptions={"nopython": True})
    overload = SimpleNamespace(
        signature=source.signature, entry_point=entry_point, objectmode=False
    )
    dispatcher.add_overload(overload)
    dispatcher.disable_compile()
    return dispatcher
