"""NamedTuples that kernels pass by address.

Numba passes a tuple as all of its members, and an array as seven numbers or more. A simulation's state would
be nearly 200 arguments to each of its helpers, which is slow to compile.
"""

import zlib
from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.core.typing.typeof import typeof_impl
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

Members = TypeVar("Members", bound=type)


def by_reference(members: Members) -> Members:
    """For a NamedTuple of many arrays. Kernels read its fields by name, and cannot make or return one."""

    def type_of(value: Any, context: Any) -> Any:
        fields = [typeof_impl(field, context) for field in value]
        return None if None in fields else Reference(types.NamedTuple(fields, type(value)))

    typeof_impl.register(members, type_of)
    return members


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, referent: Any) -> None:
        self.referent, self.instance_class = referent, referent.instance_class
        super().__init__(f"&{referent}")

    @property
    def key(self) -> Any:
        return self.referent

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        """Spelt out, its members would add thousands of characters to the name of every helper."""
        return self.instance_class.__name__, (zlib.crc32(self.name.encode()),)


@register_model(Reference)
class _Address(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.referent).get_value_type().as_pointer())


@unbox(Reference)  # type: ignore[untyped-decorator]
def _copy_to_stack(reference: Reference, value: Any, context: Any) -> Any:
    """That of the kernel's wrapper, which outlasts the call."""
    native = context.unbox(reference.referent, value)
    address = cgutils.alloca_once_value(context.builder, native.value)
    return NativeValue(address, native.is_error, native.cleanup)


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return dict(zip(reference.referent.fields, reference.referent)).get(name)


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _read_field(_: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, reference.referent.fields.index(name)))
