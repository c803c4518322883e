"""The system's sound devices, as PortAudio lists them."""

from typing import Any, NamedTuple

from qbd_desktop.errors import QbdError


class DeviceError(QbdError):
    pass


class Devices(NamedTuple):
    names: list[str]
    default: str


def sound_system(afresh: bool) -> Any:
    """sounddevice. It learns of devices only as it starts, which it cannot do while playing."""
    try:
        import sounddevice

        if afresh:
            sounddevice._terminate()
            sounddevice._initialize()
    except OSError as error:
        raise DeviceError(
            "Playing needs the PortAudio library, which is not installed. "
            "On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from error
    except Exception as error:  # PortAudioError, which cannot be named before the import
        raise DeviceError(f"The sound system cannot be started. {error}.") from error
    return sounddevice


def find_device(sounddevice: Any, name: str) -> dict[str, Any]:
    """The device of that name if it is connected, and otherwise the default one."""
    try:
        named = (device for device in _outputs(sounddevice) if device["name"] == name)
        return next(named, None) or sounddevice.query_devices(kind="output")
    except (sounddevice.PortAudioError, ValueError) as error:
        raise DeviceError("No sound device was found. Connect one and press Play again.") from error


def list_devices() -> Devices:
    """For a process that plays nothing."""
    sounddevice = sound_system(afresh=True)
    names = list(dict.fromkeys(device["name"] for device in _outputs(sounddevice)))
    return Devices(names, find_device(sounddevice, "")["name"] if names else "")


def _outputs(sounddevice: Any) -> list[dict[str, Any]]:
    # Windows lists every device once for each of its sound interfaces.
    return [
        device
        for device in sounddevice.query_devices()
        if device["max_output_channels"] and device["hostapi"] == sounddevice.default.hostapi
    ]
