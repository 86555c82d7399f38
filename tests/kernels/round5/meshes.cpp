// Triangle meshes.
#include "driver.h"

#include <meshoptimizer.h>
#include <vector>

struct Terrain {
  static constexpr unsigned SIDE = 64, VERTICES = SIDE * SIDE, STRIDE = 3 * sizeof(float);
  std::vector<float> points;
  std::vector<unsigned> corners;

  Terrain() {
    for (unsigned at = 0; at < VERTICES; at++) {
      points.insert(points.end(), {float(at % SIDE), float(at / SIDE), float(random_real())});
      if (at % SIDE && at / SIDE)
        corners.insert(corners.end(), {at, at - 1, at - SIDE, at - 1, at - SIDE - 1, at - SIDE});
    }
  }
};

KERNEL(meshopt_vertex_cache, "meshoptimizer", 68) {
  Terrain mesh;
  std::vector<unsigned> out(mesh.corners.size());
  while (again())
    meshopt_optimizeVertexCache(out.data(), mesh.corners.data(), out.size(), mesh.VERTICES);
  keep_bytes(out.data(), out.size() * sizeof(unsigned));
}

KERNEL(meshopt_simplification, "meshoptimizer", 21) {
  Terrain mesh;
  std::vector<unsigned> out(mesh.corners.size());
  while (again())
    keep(meshopt_simplify(out.data(), mesh.corners.data(), out.size(), mesh.points.data(), mesh.VERTICES,
                          mesh.STRIDE, out.size() / 4, 0.1f));
  keep_bytes(out.data(), out.size() * sizeof(unsigned));
}

KERNEL(meshopt_vertex_codec, "meshoptimizer", 400) {
  Terrain mesh;
  std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(mesh.VERTICES, mesh.STRIDE));
  while (again()) {
    size_t size = meshopt_encodeVertexBuffer(packed.data(), packed.size(), mesh.points.data(), mesh.VERTICES,
                                             mesh.STRIDE);
    require(meshopt_decodeVertexBuffer(mesh.points.data(), mesh.VERTICES, mesh.STRIDE, packed.data(), size) ==
            0);
    keep_bytes(packed.data(), size);
  }
}
