/* QBD.exe (no console) and bin\qbd.exe: each runs `python -m qbd_desktop` in its own process,
   so that Windows shows QBD's name and icon, and no shell rereads the arguments. */

#define _WIN32_WINNT 0x0A00
#include <windows.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <wchar.h>

typedef int (*PythonMain)(int, wchar_t **);
BYTE *NTAPI RtlGetCurrentPeb(void);

/* The manifest lifts the limit of 260 characters in a path only where an administrator has allowed
   it. This is the flag that Windows then sets. It is undocumented, but Go's runtime sets it too. */
static void allow_long_paths(void)
{
    RtlGetCurrentPeb()[3] |= 0x80;
}

static PythonMain load_python(void)
{
    static wchar_t path[32768 + 64];
    GetModuleFileNameW(NULL, path, 32768);
    PathRemoveFileSpecW(path);
#ifdef IN_BIN
    PathRemoveFileSpecW(path);
#endif
    wcscat(path, L"\\runtime");
    AddDllDirectory(path);
    wcscat(path, L"\\python311.dll");
    HMODULE python = LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return python ? (PythonMain)(void *)GetProcAddress(python, "Py_Main") : NULL;
}

int wmain(int count, wchar_t **arguments)
{
    allow_long_paths();
    PythonMain python_main = load_python();
    if (!python_main) {
        MessageBoxW(NULL, L"Some of QBD's files are missing. Install it again: your library is kept.",
                    L"QBD", MB_ICONERROR);
        return 1;
    }
    /* multiprocessing starts this program again, with arguments that are meant for Python. */
    if (wcscmp(arguments[count - 1], L"--multiprocessing-fork") == 0)
        return python_main(count, arguments);

    wchar_t *start[] = {arguments[0], L"-X", L"utf8", L"-m", L"qbd_desktop"};
    int total = ARRAYSIZE(start) + count - 1;
    wchar_t **all = calloc(total + 1, sizeof *all);
    if (!all)
        return 1;
    memcpy(all, start, sizeof start);
    memcpy(all + ARRAYSIZE(start), arguments + 1, (count - 1) * sizeof *all);
    return python_main(total, all);
}
