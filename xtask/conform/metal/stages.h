// What fragment, mesh and object functions have, and ray queries. These too are only declared.

namespace metal {

void discard_fragment();
uint get_num_samples();
float2 get_sample_position(uint);

namespace interpolation {
struct perspective;
struct no_perspective;
} // namespace interpolation

template <class T, class Perspective> struct interpolant {
    static_assert(checker::is_float<typename checker::traits<T>::scalar>, "only floats are interpolated");
    T interpolate_at_center() const;
    T interpolate_at_centroid() const;
    T interpolate_at_offset(float2) const;
    T interpolate_at_sample(uint) const;
};

enum class topology { point, line, triangle };

template <class V, class P, uint Vertices, uint Primitives, topology> struct METAL_SINCE(3.0) mesh {
    static_assert(Vertices <= 256 && Primitives <= 512, "a mesh has at most 256 vertices and 512 primitives");
    void set_vertex(uint, V);
    template <class Given, METAL_IF(__is_same(Given, P))> void set_primitive(uint, Given);
    void set_index(uint, uchar);
    void set_primitive_count(uint);
};

struct METAL_SINCE(3.0) mesh_grid_properties {
    void set_threadgroups_per_grid(uint3);
};

namespace raytracing {

struct instancing;
struct triangle_data;
enum class intersection_type { none, triangle, bounding_box };
enum class forced_opacity { none, opaque, non_opaque };
enum class triangle_cull_mode { none, front, back };
enum class geometry_cull_mode { none, triangle, bounding_box };
enum class opacity_cull_mode { none, opaque, non_opaque };

struct ray {
    ray(float3 origin = 0.0f, float3 direction = 0.0f, float min_distance = 0.0f, float max_distance = INFINITY);
    float3 origin, direction;
    float min_distance, max_distance;
};

template <class... Tags> struct acceleration_structure { ulong handle; };
typedef acceleration_structure<instancing> instance_acceleration_structure;

struct intersection_params {
    void force_opacity(forced_opacity);
    void set_triangle_cull_mode(triangle_cull_mode);
    void set_geometry_cull_mode(geometry_cull_mode);
    void set_opacity_cull_mode(opacity_cull_mode);
    void accept_any_intersection(bool);
};

template <class... Tags> struct intersection_query;
template <> struct METAL_SINCE(2.4) intersection_query<instancing, triangle_data> {
    intersection_query();
    intersection_query(const intersection_query &) = delete;
    void operator=(const intersection_query &) = delete;

    void reset(ray, instance_acceleration_structure, uint mask = ~0u);
    void reset(ray, instance_acceleration_structure, uint mask, intersection_params);
    bool next();
    void abort();
    void commit_triangle_intersection();
    void commit_bounding_box_intersection(float);
    float get_ray_min_distance();
    float3 get_world_space_ray_origin();
    float3 get_world_space_ray_direction();
    float get_candidate_triangle_distance();
    float get_committed_distance();
    bool is_candidate_non_opaque_bounding_box();
#define METAL_INTERSECTION(which) \
    intersection_type get_##which##_intersection_type(); \
    uint get_##which##_instance_id(); \
    uint get_##which##_user_instance_id(); \
    uint get_##which##_geometry_id(); \
    uint get_##which##_primitive_id(); \
    float2 get_##which##_triangle_barycentric_coord(); \
    bool is_##which##_triangle_front_facing(); \
    float3 get_##which##_ray_origin(); \
    float3 get_##which##_ray_direction(); \
    float4x3 get_##which##_object_to_world_transform(); \
    float4x3 get_##which##_world_to_object_transform();
    METAL_INTERSECTION(candidate)
    METAL_INTERSECTION(committed)
};

} // namespace raytracing
} // namespace metal
