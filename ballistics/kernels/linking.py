"""Functions that are only ever compiled as parts of kernels.

Numba's `register_jitable` optimises each function and generates its machine code, then does both again
inside every caller, all the way up. Here a function stops at unoptimised LLVM code and the kernel is
optimised once, which halves the first compile. This module, `cache` and `fingerprint` use Numba's internals,
which is why requirements.txt caps its version.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite.binding import Linkage
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        """Its callees are only listed, for the kernel to link once."""
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Numba passes each field of each array as an argument. LLVM may drop the unused ones only from a
        function that no other module can call, and else half of a kernel's instructions would copy them."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


@cache
def _compile(function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt, flags.forceinline = "numpy", False, inline
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _LinkOnlyLibrary(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library=library)


def link(name: Callable[..., Any], body_for: Callable[[Any], Any], *, inline: bool) -> None:
    """Where kernels call `name`, run the function that `body_for` gives, unless it gives None.

    It is asked with the first argument's class if that is a NamedTuple, and otherwise with None.
    """

    def compiled(arguments: tuple[Any, ...]) -> Any:
        body = body_for(getattr(arguments[0], "instance_class", None) if arguments else None)
        return body and _compile(body, tuple(map(types.unliteral, arguments)), inline)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(name)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            if keywords:
                raise TypeError(f"kernels must call {name.__name__} with positional arguments")
            return found.signature if (found := compiled(arguments)) else None

        def get_impl_key(self, _signature: Any) -> Any:
            return call

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = compiled(signature.args)
        # LLVM links only what is called so far, so each function must be listed after all of its callers.
        needed = [found.library, *found.library._linking_libraries]
        listed = context.active_code_library._linking_libraries
        listed[:] = [library for library in listed if library not in needed] + needed
        if type(context.active_code_library) is JITCodeLibrary:
            context.active_code_library.__class__ = _KernelLibrary
        return context.call_internal(builder, found.fndesc, signature, values)

    infer_global(name, types.Function(Typing))
    lower_builtin(call, types.VarArg(types.Any))(call)
