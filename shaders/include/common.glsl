// What every shader starts from. Define GROUP_SIZE first for another workgroup size.
#ifndef COMMON_GLSL
#define COMMON_GLSL

#ifndef GROUP_SIZE
// The most invocations that every Vulkan device allows in a workgroup.
#define GROUP_SIZE 128u
#endif
layout(local_size_x = GROUP_SIZE) in;

const uint NONE = 0xffffffffu;

// The most workgroups that every device allows along one axis.
const uint GROUPS_PER_ROW = 65535u;

// Workgroups are launched in rows, so there may be more than were asked for: check the index.
uint group_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }

uint item_index() { return group_index() * GROUP_SIZE + gl_LocalInvocationID.x; }

// The same value, in a way that no compiler can see. Lavapipe compiles a shader anew for each value of a
// push constant that decides a branch.
uint opaque(uint pushed) { return pushed * gl_NumWorkGroups.z; }

#endif
