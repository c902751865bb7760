// The device code, which cmake/cuda.cmake embeds.
#pragma once

#include <cstddef>

struct HearthImagePart {
  void* fatbin;
  size_t bytes;
};

// Machine code, already linked, for the architectures of the build.
extern "C" const char kHearthLinkedImage[];
// Each source file on its own, with PTX, up to a null entry.
extern "C" const HearthImagePart kHearthImageParts[];
