//! Looking up users and hosts in a static build.

/// A static glibc would load the host's name modules, which belong to another glibc and can crash it.
/// These two sources are built in.
pub fn use_built_in_name_services() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in [(c"passwd", c"files"), (c"hosts", c"files dns")] {
            // SAFETY: both are C strings that live for ever, and the process has one thread so far.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
