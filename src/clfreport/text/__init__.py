"""Results in words."""

from clfreport.results.task import Task
from clfreport.text import detection, grading, sorting, tagging
from clfreport.text.voice import Voice

_VOICES: dict[str, Voice] = {
    "detection": detection.VOICE,
    "sorting": sorting.VOICE,
    "grading": grading.VOICE,
    "tagging": tagging.VOICE,
}


def voice_of(task: Task) -> Voice:
    return _VOICES[task.voice]
