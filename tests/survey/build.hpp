// From a case to its expressions. All have rank 1 between stages, which keeps the types few and changes no plan.
#pragma once

#include <cmath>
#include <numeric>

#include "work.hpp"

namespace survey {

Work integer_pipeline(const Case& drawn, const Arena& arena);
Work floating_pipeline(const Case& drawn, const Arena& arena);
Work struct_pipeline(const Case& drawn, const Arena& arena);

/// Builds a pipeline that accumulates in T. `Combine` joins two inputs, and is a struct's own operator.
template <sw::Element T, std::default_initializable Combine = sw::Plus>
class Builder {
  using Items = sw::Expression<T>;

 public:
  Builder(const Case& drawn, const Arena& arena) : case_(drawn), arena_(arena), buffers_(drawn) {}

  template <sw::Element Result = T>
  [[nodiscard]] Work build() const {
    std::vector<sw::Expression<Result>> results;
    for (const Items& output : outputs()) results.emplace_back(sw::cast<Result>(output));
    if (case_.interface == Interface::to_array) return work_of(sw::to_array(results[0]), read_array<Result>);
    if (case_.interface == Interface::to_vector) return in_vector(results[0]);

    const auto to = [&](int output) { return view_of<Result>(buffers_.outputs[output], arena_); };
    const IntoReader read{buffers_.outputs, arena_};
    const bool prepared = case_.interface == Interface::prepare;
    if constexpr (std::is_arithmetic_v<T>)
      if (results.size() == 3)
        return work_of(sw::into(sw::zip(to(0), to(1), to(2)), sw::zip(results[0], results[1], results[2])), read,
                       prepared);
    if (results.size() == 2)
      return work_of(sw::into(sw::zip(to(0), to(1)), sw::zip(results[0], results[1])), read, prepared);
    const auto result = sw::into(to(0), results[0]);
    return case_.interface == Interface::capture ? captured(result, read) : work_of(result, read, prepared);
  }

 private:
  template <sw::Element Result>
  static std::vector<Written> read_array(const sw::Array<Result>& array) {
    return {written_at(array.data(), array.size(), sizeof(Result), 1, std::make_shared<sw::Array<Result>>(array))};
  }

  // A vector is not complete until it is taken, so every call waits.
  template <sw::Element Result>
  static Work in_vector(const sw::Expression<Result>& x) {
    Work work = work_of(sw::to_vector(x), [](std::vector<Result> vector) {
      const auto items = std::make_shared<std::vector<Result>>(std::move(vector));
      const auto fetch = [items] {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(items->data());
        return std::vector(bytes, bytes + items->size() * sizeof(Result));
      };
      return std::vector<Written>{{std::ssize(*items), fetch}};
    });
    work.start = work.run;
    return work;
  }

  template <sw::Operation Result>
  static Work captured(const Result& result, const IntoReader& read) {
    Work work = work_of(result, read);
    const auto graph = on_first_call([result] { return sw::capture(result); });
    work.run = [graph, read](const sw::Stream& stream) { return read(graph().sync_on(stream)); };
    work.start = [graph](const sw::Stream& stream) { graph().async_on(stream); };
    return work;
  }

  // The last scan's items come first, then the earlier scans', then maps of them.
  [[nodiscard]] std::vector<Items> outputs() const {
    std::vector<Items> inputs;
    inputs.reserve(buffers_.inputs.size());
    for (const Buffer& buffer : buffers_.inputs) inputs.push_back(load(buffer));
    const sw::Expression<bool> keeps = mask(inputs.front());
    const auto select = [&](std::vector<Items>& all) {
      for (Items& each : all) each = sw::filter(each, keeps);
    };
    if (case_.filters_first) select(inputs);

    Items x = inputs.front();
    const auto join_inputs = [&](int stage) {
      for (std::size_t i = 1; i < inputs.size(); ++i)
        if (case_.inputs[i].joins == stage) x = combined(x, inputs[i]);
    };
    std::vector<Items> results;
    for (int stage = 0; const Scan& scan : case_.scans) {
      join_inputs(stage++);
      x = scanned(x, inputs.back(), scan);
      results.insert(results.begin(), x);
    }
    join_inputs(static_cast<int>(case_.scans.size()));
    results.front() = x;
    while (results.size() < case_.outputs.size()) results.push_back(combined(results.back(), inputs.front()));
    results.resize(case_.outputs.size());
    if (case_.filter != Filter::none && !case_.filters_first) select(results);
    return results;
  }

  static Items combined(const Items& x, const Items& y) { return sw::cast<T>(sw::map(sw::zip(x, y), Combine{})); }

  template <sw::Element Stored>
  [[nodiscard]] Items load_as(const Buffer& buffer) const {
    const sw::Expression<Stored> items = sw::reshape(view_of<Stored, most_axes>(buffer, arena_), -1);
    return sw::cast<T>(items);
  }

  [[nodiscard]] Items load(const Buffer& buffer) const {
    if constexpr (std::floating_point<T>) {
      if (buffer.type == Type::f16) return load_as<sw::half>(buffer);
      if (buffer.type == Type::f32) return load_as<float>(buffer);
    } else if constexpr (std::integral<T> && sizeof(T) >= sizeof(int)) {
      if (buffer.type == Type::boolean) return load_as<bool>(buffer);
      if (buffer.type == Type::u8) return load_as<std::uint8_t>(buffer);
      if (buffer.type == Type::i32) return load_as<int>(buffer);
    }
    return load_as<T>(buffer);
  }

  // Empty without a filter. An input's values lie evenly on both sides of 0.
  [[nodiscard]] sw::Expression<bool> mask(const Items& first) const {
    if (case_.filter == Filter::by_mask) return view_of<bool>(buffers_.mask, arena_);
    if constexpr (std::is_signed_v<T>)
      if (case_.filter == Filter::by_predicate) {
        const auto bits = static_cast<int>(8 * facts_of(case_.inputs.front().type).bytes);
        return first < static_cast<T>(std::ldexp(2 * case_.keep_rate - 1, std::integral<T> ? bits - 1 : 0));
      }
    return {};
  }

  // A line along any axis of any rank is one along the middle axis of three.
  [[nodiscard]] Items scanned(const Items& x, const Items& gains, const Scan& scan) const {
    if (scan.axis != all_axes) {
      const auto* along = case_.extents.data() + scan.axis;
      const std::int64_t outer = std::reduce(case_.extents.data(), along, std::int64_t{1}, std::multiplies{});
      return sw::reshape(
          directed(sw::reshape(x, outer, *along, -1), sw::reshape(gains, outer, *along, -1), scan, sw::axis<1>), -1);
    }
    const auto keys = [&] { return sw::Expression<int>(view_of<int>(buffers_.segments, arena_)); };
    switch (scan.segmented ? case_.segments : Segments::none) {
      case Segments::by_key: return directed(x, gains, scan, sw::by_key(keys()));
      case Segments::by_flags: return directed(x, gains, scan, sw::by_flags(view_of<bool>(buffers_.segments, arena_)));
      case Segments::by_offsets: return directed(x, gains, scan, sw::by_offsets(keys()));
      default: return directed(x, gains, scan);
    }
  }

  template <sw::AnyExpression X>
  static X directed(const X& x, const X& gains, const Scan& scan, const auto&... options) {
    return scan.reverse ? applied(x, gains, scan.op, sw::reverse, options...) : applied(x, gains, scan.op, options...);
  }

  template <sw::AnyExpression X>
  static X applied(const X& x, const X& gains, Operator op, const auto&... options) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (op == Operator::exclusive_sum) return sw::exclusive_scan<T>(x, sw::plus, options...);
      if (op == Operator::maximum) return sw::scan<T>(x, sw::maximum, options...);
    }
    if constexpr (std::integral<T>)
      if (op == Operator::bit_xor) return sw::scan<T>(x, sw::bit_xor, options...);
    if constexpr (std::floating_point<T>) {
      if (op == Operator::recurrence) return sw::recurrence<T>(gains, x, options...);
      if (op == Operator::log_add_exp) return sw::scan<T>(x, sw::log_add_exp, options...);
    }
    return sw::scan<T>(x, Combine{}, options...);
  }

  const Case& case_;
  Arena arena_;
  Buffers buffers_;
};

}  // namespace survey
