"""The few OpenGL objects that the view needs, through raylib's low-level layer.

Everything is instanced, so that the number of calls from Python does not grow with the grid.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from typing import Any

import numpy as np
import raylib as rl
from numpy.typing import ArrayLike, NDArray
from raylib import defines, ffi

from rig.view.mesh import Material, Mesh, Shape

_FLOAT_BYTES = 4
_GL_RENDERER, _GL_TEXTURE_2D = 0x1F01, 0x0DE1


class GraphicsError(Exception):
    """This machine cannot draw the view. The text gives the cause and the remedy."""


_releases: dict[object, Callable[[], None]] = {}  # of all that is on the graphics card


def release_all() -> None:
    """Give back every object made here, so that the window can go on to another drive."""
    while _releases:
        _releases.popitem()[1]()


def _source(name: str) -> bytes:
    folder = resources.files("rig.view") / "shaders"
    names = "".join(f"#define {member.name} {member.value}\n" for member in (*Material, *Shape))
    common = (folder / "common.glsl").read_text("utf-8")
    own = re.sub(
        r'#include "(.+)"', lambda found: (folder / found[1]).read_text("utf-8"),
        (folder / name).read_text("utf-8"),
    )  # fmt: skip
    return f"#version 330\n{names}{common}{own}".encode()


class Program:
    def __init__(self, vertex_file: str, fragment_file: str) -> None:
        self._id = rl.rlLoadShaderProgram(_source(vertex_file), _source(fragment_file))
        if self._id in (0, rl.rlGetShaderIdDefault()):
            raise GraphicsError(
                f"the graphics driver refused the shader {fragment_file}; update the driver"
            )
        self._locations: dict[str, int] = {}
        _releases[self] = partial(rl.rlUnloadShaderProgram, self._id)

    def use(self, **uniforms: ArrayLike) -> None:
        """Make this program current, and set floats, vectors and 4 by 4 matrices by name."""
        rl.rlEnableShader(self._id)
        for name, value in uniforms.items():
            location = self._location(name)
            if location < 0:
                continue
            if isinstance(value, int | float):
                rl.rlSetUniform(location, ffi.new("float *", value), rl.RL_SHADER_UNIFORM_FLOAT, 1)
                continue
            numbers = np.ascontiguousarray(value, np.float32)
            if numbers.size == 16:
                rl.rlSetUniformMatrices(location, ffi.from_buffer("Matrix[]", numbers.data), 1)
            else:
                kind = rl.RL_SHADER_UNIFORM_FLOAT + numbers.size - 1
                rl.rlSetUniform(location, ffi.from_buffer(numbers.data), kind, 1)

    def name_textures(self, names: Sequence[str]) -> None:
        """Say which sampler reads each of the slots that `bind_textures` fills."""
        rl.rlEnableShader(self._id)
        for slot, name in enumerate(names, start=1):
            value = ffi.new("int *", slot)
            rl.rlSetUniform(self._location(name), value, rl.RL_SHADER_UNIFORM_INT, 1)

    def _location(self, name: str) -> int:
        if name not in self._locations:
            self._locations[name] = rl.rlGetLocationUniform(self._id, name.encode())
        return self._locations[name]


class Batch:
    """A mesh on the graphics card, with room for `capacity` instances of `vectors` vec4 each."""

    def __init__(self, mesh: Mesh, layout: Sequence[int], vectors: int, capacity: int) -> None:
        self._vertex_count = len(mesh)
        self.count = 0
        self._array = rl.rlLoadVertexArray()
        rl.rlEnableVertexArray(self._array)
        self._vertices = rl.rlLoadVertexBuffer(_pointer(mesh), mesh.nbytes, False)
        _describe(layout, first=0, divisor=0)
        size = capacity * vectors * 4 * _FLOAT_BYTES
        self._instances = rl.rlLoadVertexBuffer(ffi.NULL, size, True)
        _describe([4] * vectors, first=len(layout), divisor=1)
        rl.rlDisableVertexArray()
        _releases[self] = self.release

    def release(self) -> None:
        _releases.pop(self, None)
        rl.rlUnloadVertexArray(self._array)
        rl.rlUnloadVertexBuffer(self._vertices)
        rl.rlUnloadVertexBuffer(self._instances)

    def fill(self, instances: NDArray[np.float32]) -> None:
        self.count = len(instances)
        if self.count:
            rl.rlUpdateVertexBuffer(self._instances, _pointer(instances), instances.nbytes, 0)

    def draw(self) -> None:
        if self.count:
            rl.rlEnableVertexArray(self._array)
            rl.rlDrawVertexArrayInstanced(0, self._vertex_count, self.count)

    def draw_ranges(self, ranges: Sequence[Sequence[int]]) -> None:
        """Draw runs of vertices, each a start and a count, as the first instance."""
        rl.rlEnableVertexArray(self._array)
        for start, count in ranges:
            rl.rlDrawVertexArray(start, count)


def _pointer(array: NDArray[Any]) -> Any:
    return ffi.from_buffer(np.ascontiguousarray(array).data)


def _describe(layout: Sequence[int], first: int, divisor: int) -> None:
    stride, offset = sum(layout) * _FLOAT_BYTES, 0
    for index, width in enumerate(layout, start=first):
        rl.rlSetVertexAttribute(index, width, defines.RL_FLOAT, False, stride, offset)
        rl.rlSetVertexAttributeDivisor(index, divisor)
        rl.rlEnableVertexAttribute(index)
        offset += width * _FLOAT_BYTES


def renderer_name() -> str:
    get_string = ffi.cast("const char *(*)(unsigned)", rl.glfwGetProcAddress(b"glGetString"))
    return str(ffi.string(get_string(_GL_RENDERER)).decode(errors="replace"))


def in_software() -> bool:
    return any(name in renderer_name() for name in ("llvmpipe", "softpipe"))


def load_texture(pixels: NDArray[np.uint8], anisotropy: int = 1) -> int:
    """Upload RGBA rows as a repeating, mipmapped texture."""
    height, width = pixels.shape[:2]
    rgba = rl.PIXELFORMAT_UNCOMPRESSED_R8G8B8A8
    texture = rl.rlLoadTexture(_pointer(pixels), width, height, rgba, 1)
    rl.rlGenTextureMipmaps(texture, width, height, rgba, ffi.new("int *"))
    rl.rlTextureParameters(texture, defines.RL_TEXTURE_MAG_FILTER, defines.RL_TEXTURE_FILTER_LINEAR)
    rl.rlTextureParameters(
        texture, defines.RL_TEXTURE_MIN_FILTER, defines.RL_TEXTURE_FILTER_MIP_LINEAR
    )
    # With anisotropic filtering, Mesa's software renderer can take minutes over one frame.
    if anisotropy > 1 and not in_software():
        rl.rlTextureParameters(texture, defines.RL_TEXTURE_FILTER_ANISOTROPIC, anisotropy)
    _releases["texture", texture] = partial(rl.rlUnloadTexture, texture)
    return texture


def bind_textures(textures: Sequence[int]) -> None:
    """Fill the slots from 1 up: raylib's own drawing changes slot 0."""
    for slot, texture in enumerate(textures, start=1):
        rl.rlActiveTextureSlot(slot)
        rl.rlEnableTexture(texture)
    rl.rlActiveTextureSlot(0)


def load_depth_target(size: int) -> tuple[int, int]:
    """Return a framebuffer that keeps depth alone, and its texture."""
    framebuffer = rl.rlLoadFramebuffer()
    texture = rl.rlLoadTextureDepth(size, size, False)
    rl.rlFramebufferAttach(
        framebuffer, texture, rl.RL_ATTACHMENT_DEPTH, rl.RL_ATTACHMENT_TEXTURE2D, 0
    )
    _releases["framebuffer", framebuffer] = partial(rl.rlUnloadFramebuffer, framebuffer)  # and both
    return framebuffer, texture


class ScreenCopy:
    """A texture that takes a copy of part of the screen, and grows to hold it."""

    def __init__(self, slot: int) -> None:
        self._slot, self._size, self._texture = slot, (0, 0), 0
        address = rl.glfwGetProcAddress(b"glCopyTexSubImage2D")  # raylib has no such call.
        self._copy = ffi.cast("void (*)(unsigned, int, int, int, int, int, int, int)", address)

    def take(self, pixels: tuple[int, int, int, int]) -> None:
        rl.rlActiveTextureSlot(self._slot)
        if (size := (max(pixels[2], self._size[0]), max(pixels[3], self._size[1]))) != self._size:
            _releases.pop(self, lambda: None)()
            self._size = size
            self._texture = rl.rlLoadTexture(
                ffi.NULL, *size, rl.PIXELFORMAT_UNCOMPRESSED_R8G8B8A8, 1
            )
            for kind in (defines.RL_TEXTURE_MIN_FILTER, defines.RL_TEXTURE_MAG_FILTER):
                rl.rlTextureParameters(self._texture, kind, defines.RL_TEXTURE_FILTER_LINEAR)
            _releases[self] = partial(rl.rlUnloadTexture, self._texture)
        rl.rlEnableTexture(self._texture)
        self._copy(_GL_TEXTURE_2D, 0, 0, 0, *pixels)
        rl.rlActiveTextureSlot(0)
