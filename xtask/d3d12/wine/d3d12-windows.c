/* The Windows half of d3d12.dll: see bridge.h. */

#include <windows.h>

#include "bridge.h"

#define EXPORT __declspec(dllexport)
/* Wine's extension to NtQueryVirtualMemory, which loads a builtin DLL's Unix half. */
#define MEMORY_WINE_UNIX_FUNCS 1000
#define THREAD_STACK_SIZE (8 << 20)

LONG WINAPI NtQueryVirtualMemory(HANDLE, void *, int, void *, SIZE_T, SIZE_T *);

static const struct unix_functions *unix_half;

static void *start_thread(void *function, void *argument)
{
    return CreateThread(NULL, THREAD_STACK_SIZE, function, argument, 0, NULL);
}

static void join_thread(void *thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved)
{
    if (reason != DLL_PROCESS_ATTACH)
        return TRUE;
    return !NtQueryVirtualMemory(GetCurrentProcess(), self, MEMORY_WINE_UNIX_FUNCS, &unix_half, sizeof unix_half, NULL);
}

EXPORT HRESULT D3D12CreateDevice(void *adapter, int level, const void *interface_id, void **device)
{
    struct windows_services services = {SetEvent, start_thread, join_thread};
    return unix_half->create_device(&services, adapter, level, interface_id, device);
}

EXPORT HRESULT D3D12SerializeRootSignature(const void *root_signature, int version, void *blob, void *errors)
{
    return unix_half->serialize(root_signature, version, blob, errors);
}

EXPORT HRESULT D3D12SerializeVersionedRootSignature(const void *root_signature, void *blob, void *errors)
{
    return unix_half->serialize_versioned(root_signature, blob, errors);
}

EXPORT HRESULT D3D12GetDebugInterface(const void *interface_id, void **debug)
{
    return E_NOINTERFACE;
}
