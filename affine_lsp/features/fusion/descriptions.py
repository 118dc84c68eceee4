"""Says what a legal fusion does."""

from collections.abc import Sequence

from affine_lsp.editing.nests.buffers import Private, privates_of
from affine_lsp.features.wording.prose import code, listed, size_text
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.transforms.fusion.chains import Chain
from affine_lsp.transforms.fusion.side_effects import followed_loops, producer_order
from affine_lsp.transforms.fusion.verdicts import Option


def _shrinking(private: Private, keeps_producer: bool) -> str:
    name, kind = code(private.buffer.name), private.buffer.type
    old = size_text(kind.bytes) if kind and kind.bytes is not None else "its dynamic size"
    shape = "x".join("?" if extent is None else str(extent) for extent in private.shape)
    new = shape if private.bytes is None else size_text(private.bytes)
    if keeps_producer or not private.replaces:
        return f"a private buffer of {new} stands in for {name}"
    return f"{name} shrinks from {old} to {new}"


def gain_text(option: Option) -> str:
    fusion, context, nests = option.fusion, option.context, option.fusion.proposal.nests
    privates = privates_of(context.region, fusion.proven)
    gains = [_shrinking(private, fusion.keeps_producer) for private in privates]
    dependents = filter(
        None, (context.access(dependent) for _, dependent in nests.flows or nests.shared)
    )
    shared = list(dict.fromkeys(code(access.name) for access in dependents))
    names = listed(shared)
    if not gains and nests.flows:
        gains = [f"{names} {'are' if shared[1:] else 'is'} read right after being written"]
    elif not gains:
        gains = [f"one pass over {names} instead of two" if names else "one loop instead of two"]
    return listed(gains)


def compute_text(option: Option) -> str:
    fusion, extra = option.fusion, option.fusion.extra_compute
    if extra:
        return f"{max(extra, 0.01):,.0%} extra compute"
    is_repeated = fusion.keeps_producer or fusion.proposal.repeats
    return "only loads and stores are repeated" if is_repeated else "no extra compute"


def _names(option: Option, loops: Sequence[Loop]) -> list[str]:
    return [option.context.region.induction_variable(loop.number).name for loop in loops]


def _order_text(option: Option, loops: Sequence[Loop]) -> str:
    return code(f"({', '.join(_names(option, loops))})")


def _few_names(option: Option, loops: Sequence[Loop]) -> str:
    names = [code(name) for name in _names(option, loops)]
    return listed(names) if len(names) < 3 else f"{len(names)} loops"


def serial_text(option: Option, briefly: bool = False) -> str:
    """Says which fused loops have lost parallelism, as a clause with its comma, or nothing."""
    serialized = option.fusion.serialized
    if serialized.were_parallel:
        text = f", making {_few_names(option, serialized.were_parallel)} serial"
    elif serialized.were_serial:
        text = f", running the first nest serially in {_few_names(option, serialized.were_serial)}"
    else:
        return ""
    if serialized.is_by_sharing and not briefly:
        privates = privates_of(option.context.region, option.fusion.proven)
        shared = [code(private.buffer.name) for private in privates]
        return f"{text} unless {listed(shared)} {'are' if shared[1:] else 'is'} privatized"
    return text


def _producer_order_text(option: Option, loops: Sequence[Loop]) -> str:
    """Names the new order only if the loops go by those names in the result too."""
    proposal = option.fusion.proposal
    followed, outer_names = followed_loops(proposal), _names(option, proposal.fused_loops)
    for loop, name in zip(loops, _names(option, loops)):
        takes_other_name = loop in followed and _names(option, [followed[loop]]) != [name]
        if takes_other_name or (loop not in followed and name in outer_names):
            return "interchanging the loops of the first nest"
    return f"interchanging the first nest to {_order_text(option, loops)}"


def chain_text(chain: Chain) -> str:
    """Says what merging a chain does, in words that follow "Fuse the loops"."""
    assert isinstance(chain.verdict, Proven)
    gains = [_shrinking(private, False) for private in privates_of(chain.region, chain.verdict)]
    return f"at depth {chain.depth}: {listed(gains) or f'one loop instead of {len(chain.loops)}'}"


def manner_text(option: Option, partner: str = "") -> str:
    """Returns words such as `at depth 2`, with whatever else the edit does to get there."""
    fusion, proposal = option.fusion, option.fusion.proposal
    parts = [f"at depth {proposal.depth}" + f" with {partner}" * bool(partner)]
    if proposal.interchanged:
        order = _order_text(option, proposal.interchanged)
        parts.append(f"after interchanging the consumer to {order}")
    if not fusion.keeps_producer and (loops := producer_order(proposal)):
        parts.append(_producer_order_text(option, loops))
    if proposal.shift:
        lead = ", ".join(map(str, proposal.shift))
        parts.append(f"shifted by {lead if len(proposal.shift) == 1 else f'({lead})'}")
    elif fusion.is_guarded:
        parts.append("under a guard")
    if proposal.is_peeled:
        parts.append("with the ends peeled off")
    if fusion.keeps_producer:
        parts.append("keeping the producer")
    elif proposal.repeats:
        parts.append("recomputing")
    return ", ".join(parts)
