// Buffers of words. TEXELS reaches them through texel views, which software devices read far faster.
#ifdef TEXELS
#define WORDS(number, name) layout(binding = number, r32ui) uniform uimageBuffer name
#define load(name, index) imageLoad(name, int(index)).x
#define store(name, index, word) imageStore(name, int(index), uvec4(word))
#define raise(name, index) imageAtomicOr(name, int(index), 1u)
#else
#define WORDS(number, name) layout(binding = number) buffer Words##number { uint name[]; }
#define load(name, index) name[index]
#define store(name, index, word) name[index] = (word)
#define raise(name, index) atomicOr(name[index], 1u)
#endif
