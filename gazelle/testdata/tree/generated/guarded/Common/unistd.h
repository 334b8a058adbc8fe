#error "this is for Windows, and must not hide the system's"
