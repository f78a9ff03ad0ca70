// A header that includes this one is compiled twice: by the user's compiler, and by NVRTC as part of every kernel.
// NVRTC has no standard library, so such a header may use none where SWEEP_DEVICE_CODE is defined.
#pragma once

#ifdef SWEEP_DEVICE_CODE
#define SWEEP_INLINE __device__ __forceinline__
#else
#define SWEEP_INLINE inline
#endif

namespace sweep::detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

}  // namespace sweep::detail
