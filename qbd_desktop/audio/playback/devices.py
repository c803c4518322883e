"""The system's sound devices, as PortAudio lists them."""

import sys
from typing import Any, NamedTuple

from qbd_desktop.audio.playback.messages import LATENCY
from qbd_desktop.errors import QbdError

DEVICE_LOST = "The sound device was unplugged or stopped answering. Press Play to go on."
WRITES_A_SECOND = 50
_WASAPI, _CORE_AUDIO = "Windows WASAPI", "Core Audio"
# There PortAudio holds three times the latency, rounded up to a power of two: 0.19 s at most.
_CORE_AUDIO_LATENCY = 0.04
_MME_NAME_LENGTH = 31


class DeviceError(QbdError):
    pass


class Devices(NamedTuple):
    names: list[str]
    default: str


def list_devices() -> Devices:
    """For a process that plays nothing."""
    sounddevice = _restarted()
    names = list(dict.fromkeys(device["name"] for device in _outputs(sounddevice)))
    return Devices(names, _find(sounddevice, "")["name"] if names else "")


def full_name(name: str, names: list[str]) -> str:
    """Earlier releases kept a device's name as Windows' oldest sound interface cuts it."""
    longer = (each for each in names if each[:_MME_NAME_LENGTH] == name)
    return name if name in names else next(longer, name)


def open_stream(name: str, rate: int) -> Any:
    """A stream, at this rate if the device takes it. No other may be open."""
    sounddevice = _restarted()
    device, host_api = _find(sounddevice, name), _host_api(sounddevice)["name"]
    # Without this, WASAPI takes only the rate and the channels of Windows' mixer.
    extra = sounddevice.WasapiSettings(auto_convert=True) if host_api == _WASAPI else None
    cause = ""
    for candidate in dict.fromkeys((rate, int(device["default_samplerate"]), 48000, 44100)):
        try:
            return sounddevice.OutputStream(
                candidate,
                device=device["index"],
                channels=min(2, device["max_output_channels"]),
                dtype="float32",
                latency=_CORE_AUDIO_LATENCY if host_api == _CORE_AUDIO else LATENCY,
                blocksize=candidate // WRITES_A_SECOND,
                dither_off=True,
                extra_settings=extra,
            )
        except sounddevice.PortAudioError as error:
            cause = error.args[0]
    raise DeviceError(f"The sound device “{device['name']}” cannot be used. {cause}.")


def can_flush() -> bool:
    """Whether aborting the open stream is safe, and drops what the device holds. CoreAudio can
    deadlock (PortAudio's issue 1174), and WASAPI keeps its buffer for the next start."""
    return _host_api(sys.modules["sounddevice"])["name"] not in (_WASAPI, _CORE_AUDIO)


def _restarted() -> Any:
    """sounddevice. PortAudio learns of devices only as it starts."""
    try:
        import sounddevice  # importing it starts PortAudio, or fails for want of it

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


def _host_api(sounddevice: Any) -> dict[str, Any]:
    """PortAudio's default on Windows is MME, which it gives only 16 bits."""
    apis: list[dict[str, Any]] = sounddevice.query_hostapis()
    wasapi = (api for api in apis if api["name"] == _WASAPI and api["default_output_device"] >= 0)
    return next(wasapi, None) or apis[sounddevice.default.hostapi]


def _outputs(sounddevice: Any) -> list[dict[str, Any]]:
    devices = map(sounddevice.query_devices, _host_api(sounddevice)["devices"])
    return [device for device in devices if device["max_output_channels"]]


def _find(sounddevice: Any, name: str) -> dict[str, Any]:
    """The device of that name if it is connected, and otherwise the default one."""
    try:
        named = {device["name"]: device for device in reversed(_outputs(sounddevice))}
        default = _host_api(sounddevice)["default_output_device"]
        return named.get(full_name(name, list(named))) or sounddevice.query_devices(default)
    except (sounddevice.PortAudioError, ValueError) as error:
        raise DeviceError("No sound device was found. Connect one and press Play again.") from error
