/* The Unix half of d3d12.dll: see bridge.h. */

#include <stdlib.h>
#include <vkd3d.h>

#include "bridge.h"

static struct windows_services windows;

struct thread_start {
    PFN_vkd3d_thread function;
    void *argument;
};

static unsigned WINDOWS_ABI run_thread(struct thread_start *start)
{
    start->function(start->argument);
    free(start);
    return 0;
}

static void *start_thread(PFN_vkd3d_thread function, void *argument)
{
    struct thread_start *start = malloc(sizeof *start);
    *start = (struct thread_start){function, argument};
    return windows.start_thread(run_thread, start);
}

static HRESULT join_thread(void *thread)
{
    windows.join_thread(thread);
    return S_OK;
}

static HRESULT signal_event(HANDLE event)
{
    return windows.set_event(event) ? S_OK : E_FAIL;
}

static int WINDOWS_ABI create_device(const struct windows_services *services, void *adapter, int level,
                                     const void *interface_id, void **device)
{
    struct vkd3d_instance_create_info instance = {
        .type = VKD3D_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pfn_signal_event = signal_event,
        .pfn_create_thread = start_thread,
        .pfn_join_thread = join_thread,
        .wchar_size = 2,
    };
    struct vkd3d_device_create_info info = {
        .type = VKD3D_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .minimum_feature_level = level,
        .instance_create_info = &instance,
        .parent = adapter,
    };
    windows = *services;
    return vkd3d_create_device(&info, interface_id, device);
}

static int WINDOWS_ABI serialize(const void *root_signature, int version, void *blob, void *errors)
{
    return vkd3d_serialize_root_signature(root_signature, version, blob, errors);
}

static int WINDOWS_ABI serialize_versioned(const void *root_signature, void *blob, void *errors)
{
    return vkd3d_serialize_versioned_root_signature(root_signature, blob, errors);
}

/* Wine gives the Windows half the address of this name. */
const struct unix_functions __wine_unix_call_funcs = {create_device, serialize, serialize_versioned};
