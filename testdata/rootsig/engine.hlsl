// args: -T rootsig_1_1 -E RS
#ifndef ROOT_SIGNATURES_HLSLI
#define ROOT_SIGNATURES_HLSLI

#define MATERIAL_SPACE "2"

#define COMMON_FLAGS "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | DENY_HULL_SHADER_ROOT_ACCESS), "

#define SHADOW_SAMPLER \
    "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT," \
        "addressU = TEXTURE_ADDRESS_CLAMP, addressV = TEXTURE_ADDRESS_CLAMP," \
        "comparisonFunc = COMPARISON_GREATER_EQUAL, maxLOD = 0.5f)"

#define RS \
    COMMON_FLAGS \
    "RootConstants(num32BitConstants = 4, b0), " /* per draw */ \
    "CBV(b1, flags = DATA_STATIC), " \
    "DescriptorTable(SRV(t0, numDescriptors = 6, space = " MATERIAL_SPACE "), " \
                    "SRV(t0, numDescriptors = unbounded, space = 3, flags = DESCRIPTORS_VOLATILE), " \
                    "visibility = SHADER_VISIBILITY_PIXEL), " \
    SHADOW_SAMPLER // shared by every pass

#endif
