/* The vkd3d inside Wine 10 takes no DXIL. So d3d12.dll is replaced by two halves, which hand its callers to the
 * system's libvkd3d. COM methods have Windows' calling convention on both sides already. */

#define WINDOWS_ABI __attribute__((ms_abi))

/* What the Unix half needs of Windows: vkd3d signals its events, and so must run on its threads. */
struct windows_services {
    int WINDOWS_ABI (*set_event)(void *event);
    void *WINDOWS_ABI (*start_thread)(void *function, void *argument);
    void WINDOWS_ABI (*join_thread)(void *thread);
};

/* What the Unix half exports. Each returns an HRESULT. */
struct unix_functions {
    int WINDOWS_ABI (*create_device)(const struct windows_services *windows, void *adapter, int level,
                                     const void *interface_id, void **device);
    int WINDOWS_ABI (*serialize)(const void *root_signature, int version, void *blob, void *errors);
    int WINDOWS_ABI (*serialize_versioned)(const void *root_signature, void *blob, void *errors);
};
