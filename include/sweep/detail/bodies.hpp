// Turns generic code into a node's body: a trace for the GPU, and a typed loop for the host.
#pragma once

#include "sweep/detail/lifted.hpp"
#include "sweep/detail/node.hpp"

namespace sweep::detail {

/// Numbers in a lambda that captures may change between calls, so they become kernel arguments.
template <class F>
inline constexpr Literals literals_of = std::is_empty_v<F> ? Literals::compiled_in : Literals::arguments;

template <class T>
Lifted<T, Traced> trace_argument(Trace& trace, std::uint32_t argument) {
  std::uint32_t leaf = 0;
  return rebuild<Lifted<T, Traced>>([&]<class V>(std::type_identity<V>) {
    return V(typename V::Cell{trace.argument(scalar_type_of<typename V::value_type>(), argument, leaf++)});
  });
}

template <class Result, class... Arguments, class F>
Function trace_function(Code& code, Literals literals, const F& f) {
  Trace trace(code, literals);
  const auto arguments = [&]<std::uint32_t... I>(std::integer_sequence<std::uint32_t, I...>) {
    return std::tuple<Lifted<Arguments, Traced>...>{trace_argument<Arguments>(trace, I)...};
  }(std::make_integer_sequence<std::uint32_t, sizeof...(Arguments)>{});
  rebuild<Lifted<Result, Traced>>(
      [&]<class V>(std::type_identity<V>, const V& value) {
        trace.record(Opcode::result, scalar_type_of<typename V::value_type>(), {Traced::id_of(value.cell())});
        return value;
      },
      lift<Result, Traced>(std::apply(f, arguments)));
  return trace.function();
}

template <class T>
Lifted<T, Direct> host_item(const void* items, int i, HostFault fault = 0) {
  return rebuild<Lifted<T, Direct>>(
      [&]<class V>(std::type_identity<V>, const auto& scalar) { return V(typename V::Cell{scalar, fault}); },
      static_cast<const T*>(items)[i]);
}

template <class F, class Result, class... Arguments>
class MapBodyOf final : public MapBody {
 public:
  explicit MapBodyOf(F f) : f_(std::move(f)) {}

  Function trace(Code& code) const override { return trace_function<Result, Arguments...>(code, literals_of<F>, f_); }

  void run(const Column* operands, void* results, HostFault* faults, int count) const override {
    constexpr std::index_sequence_for<Arguments...> each;
    if (faults) loop<true>(each, operands, static_cast<Result*>(results), faults, count);
    else loop<false>(each, operands, static_cast<Result*>(results), faults, count);
  }

 private:
  template <bool Faults, std::size_t... I>
  [[gnu::flatten]] void loop(std::index_sequence<I...> /*each*/, [[maybe_unused]] const Column* operands,
                             Result* __restrict results, HostFault* faults, int count) const {
    [[maybe_unused]] const std::array<Column, sizeof...(I)> columns{operands[I]...};
    for (int i = 0; i < count; ++i) {
      HostFault fault = 0;
      results[i] =
          lower<Result>(f_(host_item<Arguments>(columns[I].items, i, Faults ? columns[I].faults[i] : 0)...), fault);
      if constexpr (Faults) faults[i] = fault;
    }
  }

  F f_;
};

/// A scan's logic, written once for both modes. The functions are those of ScanCode.
template <class Rule>
concept ScanRule = Element<typename Rule::State> && Element<typename Rule::Carry>;

template <ScanRule Rule, class... Items>
class ScanBodyOf final : public ScanBody {
  using State = typename Rule::State;
  using Carry = typename Rule::Carry;
  static constexpr bool has_identity = requires(const Rule& rule) { rule.neutral(); };

  // A GPU adds in a tree. One running float would stop growing at 2^24 items, so the host keeps it in a double.
  using Running =
      std::conditional_t<std::same_as<State, float>&& requires { requires Rule::accumulates; }, double, State>;

 public:
  explicit ScanBodyOf(Rule rule) : rule_(std::move(rule)) {}

  ScanCode trace(Code& code) const override {
    constexpr Literals literals = Rule::literals;
    ScanCode traced;
    traced.carry = layout_of<Carry>();
    traced.advance = trace_function<State, State, Items...>(
        code, literals, [&](const auto&... arguments) { return rule_.advance(arguments...); });
    traced.enter =
        trace_function<Carry, Items...>(code, literals, [&](const auto&... items) { return rule_.enter(items...); });
    traced.join = trace_function<Carry, Carry, Carry>(
        code, literals, [&](const auto& earlier, const auto& later) { return rule_.join(earlier, later); });
    traced.resume = traced.join;
    if constexpr (!std::same_as<State, Carry>) {
      traced.resume = trace_function<State, State, Carry>(
          code, literals, [&](const auto& state, const auto& carry) { return rule_.resume(state, carry); });
      traced.restart =
          trace_function<Carry, State>(code, literals, [&](const auto& state) { return rule_.restart(state); });
      traced.finish =
          trace_function<State, Carry>(code, literals, [&](const auto& carry) { return rule_.finish(carry); });
    }
    if constexpr (has_identity)
      traced.neutral = trace_function<Carry>(code, Literals::arguments, [&] { return rule_.neutral(); });
    return traced;
  }

  HostFault run(const ScanChunk& chunk, int& faulty_item) const override {
    constexpr std::index_sequence_for<Items...> each;
    return chunk.heads || chunk.lines > 1 ? loop<true>(each, chunk, faulty_item)
                                          : loop<false>(each, chunk, faulty_item);
  }

 private:
  // One line without heads keeps its state in a register.
  template <bool General, std::size_t... I>
  [[gnu::flatten]] HostFault loop(std::index_sequence<I...> /*each*/, const ScanChunk chunk, int& faulty_item) const {
    const std::array<const void*, sizeof...(I)> columns{chunk.operands[I].items...};
    State* __restrict results = static_cast<State*>(chunk.results);
    auto* states = static_cast<Running*>(chunk.states);
    const int step = chunk.form.reverse ? -1 : 1;
    const int end = chunk.form.reverse ? -1 : chunk.count;
    std::int64_t line = chunk.line;
    Running state = states[line];
    HostFault first_fault = 0;
    for (int i = end - step * chunk.count; i != end; i += step) {
      const bool is_head = General && chunk.heads && chunk.heads[i];
      if (is_head && chunk.inits) state = static_cast<const State*>(chunk.inits)[i];
      const Running before = state;
      HostFault fault = 0;
      if (!has_identity && is_head && !chunk.inits)
        state = lower<State>(first_of(host_item<Items>(columns[I], i)...), fault);
      else
        state =
            lower<Running>(rule_.advance(host_item<Running>(&before, 0), host_item<Items>(columns[I], i)...), fault);
      if constexpr (!std::same_as<Running, State>)
        if (std::isinf(static_cast<State>(state))) [[unlikely]]
          state = static_cast<State>(state);  // an overflow lasts
      results[i] = static_cast<State>(chunk.form.exclusive ? before : state);
      if (fault != 0 && first_fault == 0) [[unlikely]] {
        first_fault = fault;
        faulty_item = i;
      }
      if (General && chunk.lines > 1) {
        states[line] = state;
        line += step;
        line = line < 0 ? chunk.lines - 1 : line == chunk.lines ? 0 : line;
        state = states[line];
      }
    }
    states[line] = state;
    return first_fault;
  }

  auto first_of(const auto&... items) const {
    if constexpr (has_identity) return State{};
    else return rule_.enter(items...);
  }

  Rule rule_;
};

}  // namespace sweep::detail
