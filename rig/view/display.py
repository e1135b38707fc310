"""The window itself: opening it, its events and its size."""

import raylib as rl
from raylib import defines, ffi

from rig.protocol.settings import ViewSettings, screen_name
from rig.view.gpu import GraphicsError
from rig.view.keyboard import Keyboard

_CONTROL_ALT_SUPER = defines.GLFW_MOD_CONTROL | defines.GLFW_MOD_ALT | defines.GLFW_MOD_SUPER
_FASTEST_HZ = 480


class Display:
    """Raises GraphicsError if there is no screen or no OpenGL 3.3."""

    def __init__(self, settings: ViewSettings, keyboard: Keyboard) -> None:
        _open(settings)
        self._keyboard = keyboard
        # raylib keeps only 16 presses a frame and forgets short ones, so take the events first.
        self._on_key = ffi.callback("void(GLFWwindow *, int, int, int, int)", self._key_event)
        window = rl.glfwGetCurrentContext()
        rl.glfwSetKeyCallback(window, self._on_key)
        self._on_focus = ffi.callback("void(GLFWwindow *, int)", self._focus_event)
        rl.glfwSetWindowFocusCallback(window, self._on_focus)
        self._on_close = ffi.callback("void(GLFWwindow *)", lambda _: keyboard.command("quit"))
        rl.glfwSetWindowCloseCallback(window, self._on_close)
        self._covers: bool | None = None  # in full screen, whether that is for triple screens
        self.set_fullscreen(settings.fullscreen, settings.triple)

    @property
    def size(self) -> tuple[int, int]:
        return max(rl.GetRenderWidth(), 3), max(rl.GetRenderHeight(), 1)

    @property
    def is_fullscreen(self) -> bool:
        return self._covers is not None

    def set_fullscreen(self, wanted: bool, triple: bool) -> None:
        covers = triple if wanted else None
        if covers != self._covers:
            for each in (self._covers, covers):  # out of the one, and into the other
                if each is not None:
                    self._toggle_fullscreen(each)
            self._covers = covers

    def _toggle_fullscreen(self, triple: bool) -> None:
        """Cover this monitor, or all of them for triple screens."""
        if not triple or rl.GetMonitorCount() < 2:
            rl.ToggleBorderlessWindowed()
        elif rl.IsWindowState(rl.FLAG_WINDOW_UNDECORATED):
            rl.ClearWindowState(rl.FLAG_WINDOW_UNDECORATED)
            rl.SetWindowSize(rl.GetScreenWidth() // 2, rl.GetScreenHeight() // 2)
        else:
            _span_monitors()

    def close(self) -> None:
        rl.CloseWindow()

    def _key_event(self, _window: object, code: int, _scan: int, action: int, mods: int) -> None:
        if action == defines.GLFW_PRESS:
            self._keyboard.press(code, bool(mods & _CONTROL_ALT_SUPER))
        elif action == defines.GLFW_RELEASE:
            self._keyboard.release(code)

    def _focus_event(self, _window: object, focused: int) -> None:
        self._keyboard.focus(bool(focused))


def _open(settings: ViewSettings) -> None:
    screen = screen_name()
    if not screen:
        raise GraphicsError(
            "neither DISPLAY nor WAYLAND_DISPLAY is set; run from a desktop, or pass --no-view"
        )
    rl.SetTraceLogLevel(rl.LOG_WARNING)
    # raylib goes on after a failure and then crashes, so first try what it will try.
    if not rl.glfwInit():
        raise GraphicsError(
            f"cannot open the screen {screen}; run from a desktop, or pass --no-view"
        )
    _check_opengl()
    smoothing = rl.FLAG_MSAA_4X_HINT if settings.detail != "low" else 0
    # Without ALWAYS_RUN a minimised window waits for events, and so would count as hung.
    rl.SetConfigFlags(
        rl.FLAG_WINDOW_RESIZABLE | rl.FLAG_WINDOW_ALWAYS_RUN | rl.FLAG_VSYNC_HINT | smoothing
    )
    rl.InitWindow(settings.width, settings.height, b"rig")
    if not rl.IsWindowReady():
        raise GraphicsError("the window did not open; try --detail low, or pass --no-view")
    # Vertical sync sets the pace. This limit only stops a driver without it from taking a core.
    refresh_hz = rl.GetMonitorRefreshRate(rl.GetCurrentMonitor())
    rl.SetTargetFPS(min(2 * refresh_hz, _FASTEST_HZ) if refresh_hz > 0 else 60)


def _check_opengl() -> None:
    rl.glfwWindowHint(defines.GLFW_VISIBLE, 0)
    rl.glfwWindowHint(defines.GLFW_CONTEXT_VERSION_MAJOR, 3)
    rl.glfwWindowHint(defines.GLFW_CONTEXT_VERSION_MINOR, 3)
    rl.glfwWindowHint(defines.GLFW_OPENGL_PROFILE, defines.GLFW_OPENGL_CORE_PROFILE)
    trial = rl.glfwCreateWindow(16, 16, b"rig", ffi.NULL, ffi.NULL)
    if trial == ffi.NULL:
        raise GraphicsError(
            "the screen has no OpenGL 3.3; install a graphics driver "
            "(apt install libgl1 libgl1-mesa-dri libglx-mesa0), or pass --no-view"
        )
    rl.glfwDestroyWindow(trial)


def _span_monitors() -> None:
    monitors = range(rl.GetMonitorCount())
    corners = [rl.GetMonitorPosition(monitor) for monitor in monitors]
    left, top = min(corner.x for corner in corners), min(corner.y for corner in corners)
    right = max(corners[monitor].x + rl.GetMonitorWidth(monitor) for monitor in monitors)
    bottom = max(corners[monitor].y + rl.GetMonitorHeight(monitor) for monitor in monitors)
    rl.SetWindowState(rl.FLAG_WINDOW_UNDECORATED)
    rl.SetWindowPosition(int(left), int(top))
    rl.SetWindowSize(int(right - left), int(bottom - top))
