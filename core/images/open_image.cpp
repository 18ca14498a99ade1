#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "varbench/core/error.hpp"
#include "varbench/core/images/exr_image.hpp"

namespace varbench {
namespace {

/// An image in a file that is mapped into memory, which saves copying it.
class MappedImage final : public Image {
 public:
  MappedImage(std::shared_ptr<char> bytes, std::size_t size)
      : bytes_(std::move(bytes)), size_(size), image_(image_from_bytes({bytes_.get(), size})) {
    shape = image_->shape;
    tolerance = image_->tolerance;
  }

  void read_row(int y, std::span<double> row) override {
    // Pages that were read would count as our memory until the file is closed.
    constexpr int rows_kept = 128;
    if ((y + 1) % rows_kept == 0) madvise(bytes_.get(), size_, MADV_DONTNEED);
    image_->read_row(y, row);
  }

 private:
  std::shared_ptr<char> bytes_;
  std::size_t size_;
  std::unique_ptr<Image> image_;
};

}  // namespace

std::unique_ptr<Image> open_image(const std::filesystem::path& path, const LayerChoice& layer) {
  const auto unreadable = [](std::string_view cause) {
    return InputError("it cannot be read: {}; give a file", cause);
  };
  std::error_code error;
  const std::size_t size = file_size(path, error);
  if (error) throw unreadable(error.message());
  if (size == 0) throw InputError("the file is empty; write the result to it");
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw unreadable(std::strerror(errno));
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  close(file);
  if (mapping == MAP_FAILED) throw unreadable(std::strerror(cause));
  std::shared_ptr<char> bytes(static_cast<char*>(mapping), [size](char* start) { munmap(start, size); });
  if (std::string_view(bytes.get(), size).starts_with(exr_magic)) return open_exr_image(path, layer);
  if (!layer.name.empty() && !layer.unless_alone)
    throw InputError("it has no layer '{}', as only OpenEXR has layers; name none", layer.name);
  return std::make_unique<MappedImage>(std::move(bytes), size);
}

}  // namespace varbench
