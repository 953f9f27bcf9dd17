"""Made-up files for import: one in Kernle's layout, and ours from a live stack."""

import io
import json

from memstrata.records import erasure

WHEN = "2026-01-15T10:00:00+00:00"


def uuid(number):
    return f"{number:08x}-0000-4000-8000-00000000cafe"


def kernle_export():
    """All eight types, with what is derived listed before its sources, as Kernle writes it."""

    def record(number, *sources, **fields):
        return {
            "id": uuid(number),
            "created_at": WHEN,
            "local_updated_at": WHEN,
            "confidence": 0.8,
            "source_type": "direct_experience",
            "source_episodes": None,
            "derived_from": [f"{kind}:{uuid(source)}" for kind, source in sources] or None,
            "times_accessed": 0,
            "last_accessed": None,
            "is_protected": False,
        } | fields

    episode = {"outcome_type": "success", "emotional_valence": -0.25, "emotional_arousal": 0.5}
    return {
        "stack_id": "greenhouse",
        "exported_at": WHEN,
        "values": [
            record(9, ("belief", 5), name="Care", statement="Check twice", priority=70)
            | {"is_protected": True}
        ],
        "beliefs": [
            record(5, ("episode", 2), ("note", 4), statement="Sensors drift in winter")
            | {"type": "fact", "confidence": 0.6, "times_reinforced": 2, "is_active": True}
        ],
        "goals": [
            record(6, ("belief", 5), title="Calibrate monthly", description="All twelve beds")
            | {"priority": "high", "status": "active"}
        ],
        "episodes": [
            record(3, objective="[CHECKPOINT] Order valves", outcome="Quote sent", **episode),
            record(2, ("raw", 1), objective="Recalibrate bed four", outcome="Stable", **episode)
            | {"lessons": ["Let the probe warm up"], "tags": ["sensors"], "times_accessed": 3},
        ],
        "notes": [record(4, ("raw", 1), content="温室の窓は手動です", type="quote", speaker="Ana")],
        "drives": [record(7, ("episode", 2), type="growth", intensity=0.7, focus_areas=["soil"])],
        "relationships": [
            record(8, ("episode", 2), entity_name="Ana", entity_type="person", sentiment=0.4)
            | {"relationship_type": "colleague", "notes": "Runs the beds", "interaction_count": 4}
        ],
        "raw_entries": [
            {"id": uuid(1), "content": "Bed four reads low", "timestamp": WHEN, "processed": False}
        ],
    }


def exported(stack, **options):
    text = io.StringIO()
    stack.export(text, **options)
    return text.getvalue()


def imported(stack, document, **options):
    text = document if isinstance(document, str) else json.dumps(document)
    return stack.import_file(io.BytesIO(text.encode()), **options)


def merged(stack, other, **options):
    return imported(stack, exported(other), merge=True, **options)


def erase(stack, memory):
    store = stack._ctx.store
    with store.write():
        erasure.erase(stack._ctx, store.memories.get(memory.id))


def texts(stack):
    return sorted(memory.content for memory in stack.list(scope="everywhere", limit=None))
