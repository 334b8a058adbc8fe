_Pragma("once")
struct Once {};
