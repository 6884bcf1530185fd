"""A furniture model as a few light meshes. Simplifying is slow, so the result is kept on disk."""

import hashlib
import io
import logging
import os
import posixpath
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np
import platformdirs
from scipy.spatial import KDTree

from evolife import native
from evolife.errors import InputError
from evolife.geometry import Array
from evolife.sim.catalogue import Model

TRIANGLES_A_METRE, FEWEST_TRIANGLES, MOST_TRIANGLES = 6000, 600, 6000
TEXTURE_SIZE = 256
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Part:
    """What is made of one material. A whole model fills a unit cube, and faces +y."""

    vertices: Array
    faces: Array
    uv: Array  # empty if it has no texture
    texture: Array  # RGB: one pixel for a plain colour


@cache
def parts_of(model: Model) -> list[Part]:
    stat, names = model.library.stat(), [field.name for field in fields(Part)]
    key = hashlib.sha256(repr((FORMAT, model, stat.st_size, stat.st_mtime)).encode()).hexdigest()
    file = platformdirs.user_cache_path("evolife") / "furniture" / f"{key[:24]}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(file) as kept:
        count = len(kept) // len(names)
        return [Part(*(kept[f"{name}{n}"] for name in names)) for n in range(count)]
    parts = _simplified(model)
    arrays = {f"{name}{n}": getattr(part, name) for n, part in enumerate(parts) for name in names}
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            np.savez(draft, **arrays)
        os.replace(draft.name, file)  # noqa: PTH105
    return parts


def corner_normals(vertices: Array, faces: Array, crease: float) -> Array:
    """Smooth over curves, and flat at any corner that is sharper than `crease`."""
    a, b, c = vertices[faces].transpose(1, 0, 2)
    areas, around = np.cross(b - a, c - a), np.zeros(vertices.shape)
    np.add.at(around, faces, areas[:, None])
    flat, smooth = _unit(areas)[:, None], _unit(around)[faces]
    return np.where((flat * smooth).sum(axis=2, keepdims=True) > np.cos(crease), smooth, flat)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _simplified(model: Model) -> list[Part]:
    meshes = _read(model)
    turn = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]]) @ np.reshape(model.rotation, (3, 3))
    points = [mesh.vertices @ turn.T for mesh in meshes]
    low, high = np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)
    budget = np.clip(TRIANGLES_A_METRE * max(model.size), FEWEST_TRIANGLES, MOST_TRIANGLES)
    # Plain parts keep their few triangles, and the ornate ones share the rest.
    weights = np.sqrt([len(mesh.faces) * mesh.area for mesh in meshes])
    parts = []
    for mesh, vertices, weight in zip(meshes, points, weights, strict=True):
        # In metres, so that the error that is kept small is the one that shows.
        vertices = (vertices - (low + high) / 2) / np.maximum(high - low, 1e-9) * model.size
        texture, faces = _texture(mesh.visual), np.asarray(mesh.faces)
        uv = np.array(mesh.visual.uv) if texture.size > 3 else np.zeros((0, 2))
        if len(faces) > (share := int(budget * weight / weights.sum()) + 24):
            whole = vertices
            vertices, faces = _decimated(vertices, faces, share)
            uv = uv[KDTree(whole).query(vertices)[1]] if len(uv) else uv
        if len(faces):
            parts.append(Part(vertices / model.size, faces, uv, texture))
    return parts


def _read(model: Model) -> list[Any]:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.ERROR)
    folder = posixpath.dirname(model.member)
    try:
        with zipfile.ZipFile(model.library) as archive:
            beside = [name for name in archive.namelist() if posixpath.dirname(name) == folder]
            files = {posixpath.basename(name): archive.read(name) for name in beside}
        source = io.StringIO(files[posixpath.basename(model.member)].decode("latin-1"))
        scene = trimesh.load_scene(source, "obj", resolver=files)
        meshes = [one for one in scene.geometry.values() if getattr(one, "area", 0) > 0]
        if not meshes:
            raise ValueError("it has no faces")
    except Exception as error:  # trimesh raises whatever its parser meets
        raise InputError(f"Cannot read {model.member} in {model.library}: {error}.") from None
    return meshes


def _texture(visual: Any) -> Array:
    material = getattr(visual, "material", None)
    image, uv = getattr(material, "image", None), getattr(visual, "uv", None)
    if image is not None and uv is not None and min(image.size) > 2:
        return np.array(image.convert("RGB").resize((TEXTURE_SIZE, TEXTURE_SIZE)))
    return np.array([[getattr(material, "diffuse", (200, 200, 200))[:3]]], np.uint8)


def _decimated(vertices: Array, faces: Array, count: int) -> tuple[Array, Array]:
    open3d = native.load("open3d")
    vectors = open3d.utility.Vector3dVector(vertices), open3d.utility.Vector3iVector(faces)
    mesh = open3d.geometry.TriangleMesh(*vectors).remove_duplicated_vertices()
    mesh = mesh.simplify_quadric_decimation(count).remove_unreferenced_vertices()
    return np.asarray(mesh.vertices).clip(vertices.min(0), vertices.max(0)), np.array(
        mesh.triangles
    )
