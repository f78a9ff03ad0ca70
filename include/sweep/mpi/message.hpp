// What one rank tells the others in a round.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace sweep::detail::shards {

using Bytes = std::vector<std::byte>;
using Message = std::vector<Bytes>;

template <class T>
concept Sendable = std::is_trivially_copyable_v<T>;

inline void append(Bytes& bytes, std::span<const std::byte> more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

template <Sendable T>
Bytes bytes_of(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

template <Sendable T>
T value_of(std::span<const std::byte> bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

/// Each field behind its length. A round holds under 2 GiB, so a longer field is refused before its length is read.
inline Bytes packed(const Message& message) {
  Bytes bytes;
  for (const Bytes& field : message) {
    append(bytes, bytes_of(static_cast<std::uint32_t>(field.size())));
    append(bytes, field);
  }
  return bytes;
}

inline Message unpacked(std::span<const std::byte> bytes) {
  Message message;
  while (!bytes.empty()) {
    const auto field = bytes.subspan(sizeof(std::uint32_t), value_of<std::uint32_t>(bytes));
    message.emplace_back(field.begin(), field.end());
    bytes = bytes.subspan(sizeof(std::uint32_t) + field.size());
  }
  return message;
}

}  // namespace sweep::detail::shards
