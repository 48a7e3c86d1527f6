"""What a player intends to do. Clients send this, never a position."""

import attrs

from bkstealth.protocol.wire import Key


@attrs.define
class Input:
    """A change of controls. None leaves a control as it is; the three actions happen once."""

    hold: tuple[Key, ...] | None = None
    yaw: float | None = None
    pitch: float | None = None
    slot: int | None = None
    attack: bool = False
    interact: bool = False
    shout: bool = False

    def merge(self, later: "Input") -> None:
        """Fold in an input that arrived later in the same tick."""
        if later.hold is not None:
            self.hold = later.hold
        if later.yaw is not None:
            self.yaw = later.yaw
        if later.pitch is not None:
            self.pitch = later.pitch
        if later.slot is not None:
            self.slot = later.slot
        self.attack |= later.attack
        self.interact |= later.interact
        self.shout |= later.shout
