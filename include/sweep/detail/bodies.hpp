// Turns generic code into a node's body: a trace for the GPU, and a typed loop for the host.
#pragma once

#include "sweep/detail/host_loops.hpp"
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
Lifted<T, Direct> host_item(const void* items, std::ptrdiff_t i, HostFault fault = 0) {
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
    const int done = faults ? 0 : run_faultless(each, operands, static_cast<Result*>(results), count);
    run_rest(each, operands, static_cast<Result*>(results), faults, done, count);
  }

 private:
  // Gives the number of items done. At -O2, g++ vectorises only a loop that leaves no remainder.
  template <std::size_t... I>
  [[gnu::flatten]] int run_faultless(std::index_sequence<I...> /*each*/, [[maybe_unused]] const Column* operands,
                                     Result* __restrict results, int count) const {
    if constexpr (requires { library_loop(f_, results, count, static_cast<const Arguments*>(nullptr)...); }) {
      library_loop(f_, results, count, static_cast<const Arguments*>(operands[I].items)...);
      return count;
    } else {
      [[maybe_unused]] const std::array<const void*, sizeof...(I)> columns{operands[I].items...};
      const int whole = count & -vector_items;
      for (int i = 0; i < whole; ++i) {
        HostFault fault = 0;
        results[i] = lower<Result>(f_(host_item<Arguments>(columns[I], i)...), fault);
      }
      return whole;
    }
  }

  template <std::size_t... I>
  [[gnu::flatten]] void run_rest(std::index_sequence<I...> /*each*/, [[maybe_unused]] const Column* operands,
                                 Result* __restrict results, HostFault* faults, int first, int count) const {
    [[maybe_unused]] const std::array<Column, sizeof...(I)> columns{operands[I]...};
    for (int i = first; i < count; ++i) {
      HostFault fault = 0;
      results[i] = lower<Result>(f_(host_item<Arguments>(columns[I].items, i, columns[I].faults[i])...), fault);
      if (faults) faults[i] = fault;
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
    return run_usual(each, chunk) ? 0 : run_any(each, chunk, faulty_item);
  }

 private:
  static bool is_infinite(const Running& state) {
    if constexpr (std::same_as<Running, State>) return false;
    else return std::isinf(static_cast<State>(state));
  }

  Running advanced(const Running& state, HostFault& fault, const auto&... items) const {
    return lower<Running>(rule_.advance(host_item<Running>(&state, 0), items...), fault);
  }

  // One line, on the assumption that nothing is faulty or overflows. If it gives false, the state is as it was.
  template <std::size_t... I>
  bool run_usual(std::index_sequence<I...> /*each*/, const ScanChunk& chunk) const {
    Running& carried = *static_cast<Running*>(chunk.states);
    if (chunk.lines > 1 || (chunk.heads != nullptr && !chunk.inits) || is_infinite(carried)) return false;
    const auto first = static_cast<State>(carried);
    const bool done = chunk.heads
                          ? run_line<true>(chunk, carried, static_cast<const Items*>(chunk.operands[I].items)...)
                          : run_line<false>(chunk, carried, static_cast<const Items*>(chunk.operands[I].items)...);
    if (done && chunk.form.exclusive) make_exclusive(chunk, &first, sizeof(State));
    return done;
  }

  // An inclusive scan, with little in the loop but the operator.
  template <bool HasHeads>
  [[gnu::flatten]] bool run_line(const ScanChunk chunk, Running& carried, const Items*... items) const {
    State* __restrict results = static_cast<State*>(chunk.results);
    if constexpr (!HasHeads && requires { library_loop(rule_, carried, results, chunk.count, items...); })
      if (!chunk.form.reverse) return library_loop(rule_, carried, results, chunk.count, items...);
    Running state = carried;
    HostFault fault = 0;
    const auto take = [&](std::ptrdiff_t i) {
      if constexpr (HasHeads) {
        const Running init = static_cast<const State*>(chunk.inits)[i];  // read first, so that no branch is needed
        state = chunk.heads[i] ? init : state;
      }
      state = advanced(state, fault, host_item<Items>(items, i)...);
      results[i] = static_cast<State>(state);
    };
    if constexpr (Scalar<State> && !HasHeads) {
      if (chunk.form.reverse) {
#pragma GCC unroll 4
        for (std::ptrdiff_t i = chunk.count - 1; i >= 0; --i) take(i);
      } else {
#pragma GCC unroll 4
        for (std::ptrdiff_t i = 0; i < chunk.count; ++i) take(i);
      }
    } else {
      const std::ptrdiff_t step = chunk.form.reverse ? -1 : 1;
      const std::ptrdiff_t end = chunk.form.reverse ? -1 : chunk.count;
      for (std::ptrdiff_t i = end - step * chunk.count; i != end; i += step) take(i);
    }
    if (fault != 0) return false;
    if constexpr (!std::same_as<Running, State>)
      if (has_infinity(results, chunk.count)) return false;
    carried = state;
    return true;
  }

  // Any number of lines, with every check at every item.
  template <std::size_t... I>
  [[gnu::flatten]] HostFault run_any(std::index_sequence<I...> /*each*/, const ScanChunk chunk,
                                     int& faulty_item) const {
    const std::array<const void*, sizeof...(I)> columns{chunk.operands[I].items...};
    State* __restrict results = static_cast<State*>(chunk.results);
    auto* states = static_cast<Running*>(chunk.states);
    const int step = chunk.form.reverse ? -1 : 1;
    const int end = chunk.form.reverse ? -1 : chunk.count;
    std::int64_t line = chunk.line;
    Running state = states[line];
    HostFault first_fault = 0;
    for (int i = end - step * chunk.count; i != end; i += step) {
      const bool is_head = chunk.heads && chunk.heads[i];
      if (is_head && chunk.inits) state = static_cast<const State*>(chunk.inits)[i];
      const Running before = state;
      HostFault fault = 0;
      if (!has_identity && is_head && !chunk.inits)
        state = lower<State>(first_of(host_item<Items>(columns[I], i)...), fault);
      else state = advanced(before, fault, host_item<Items>(columns[I], i)...);
      if (is_infinite(state)) [[unlikely]]
        state = static_cast<State>(state);  // an overflow lasts
      results[i] = static_cast<State>(chunk.form.exclusive ? before : state);
      if (fault != 0 && first_fault == 0) [[unlikely]] {
        first_fault = fault;
        faulty_item = i;
      }
      if (chunk.lines > 1) {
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
