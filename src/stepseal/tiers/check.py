"""What a check is."""

from dataclasses import dataclass, field

from stepseal.policy.sections.tiers import CheckEntry

DEFAULT_TIMEOUT = CheckEntry().timeout


@dataclass(frozen=True)
class Check:
    name: str
    tier: str
    origin: str  # the file that declares it
    run: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    expect: str | None = None
    forbid: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    env: dict[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    alone: bool = False
    hint: str | None = None
    junit: str | None = None
    allow_script_errors: bool = False
    godot: int = 0  # how many of the first words start Godot
    fault: str | None = None  # why it can't run in today's project
    actions: tuple[str, ...] = ()  # a doit task's, as text
    built_in: str | None = None  # audit, verify or workload:<name>; such a check has no command

    @property
    def address(self) -> str:
        """Its name to doit, such as fast:smoke."""
        name = self.name.removeprefix(f"{self.tier}:")
        return f"{self.tier}:{name}".replace("=", "%3D").replace("*", "%2A")
