"""Every rule that has a file, on a model that belongs to no class. `inspect` shows these."""

from contextlib import suppress

from stepseal.gltf.asset import Asset
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.compression import DRACO, MESHOPT
from stepseal.gltf.container import GltfError
from stepseal.rules import Finding
from stepseal.rules.catalogue import RULES
from stepseal.rules.subject import Subject

_DEFAULT = [name for name, rule in RULES.items() if rule.has_file and rule.level != "off"]


def survey(bundle: Bundle) -> list[Finding]:
    """For a valid model. A rule whose data can't be decoded finds nothing: step 8 explains that."""
    asset, found = Asset(bundle), []
    if {DRACO, *MESHOPT} & set(asset.document.get("extensionsUsed", ())):
        from stepseal.gltf.validate.decoded import decoding_faults

        # The validator doesn't look inside compressed data, and the decoders trust its header.
        if decoding_faults(bundle):
            return []
    subject = Subject(asset, {})
    for rule in _DEFAULT:
        with suppress(GltfError):
            found += subject.findings_of(rule)
    return found
