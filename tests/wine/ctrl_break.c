/* ctrl_break COMMAND: runs the command, gives it Ctrl-Break when input ends, and exits as it does.
 * Wine's console cannot send that event, so this does what Windows does: it starts a thread in CtrlRoutine.
 */
#include <stdio.h>
#include <windows.h>

int main(int argc, char **argv) {
    STARTUPINFOA startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child;
    if (argc != 2 || !CreateProcessA(NULL, argv[1], NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
        return 100;
    while (getchar() != EOF) {
    }
    void *routine = (void *)GetProcAddress(GetModuleHandleA("kernel32.dll"), "CtrlRoutine");
    if (!routine || !CreateRemoteThread(child.hProcess, NULL, 0, routine, (void *)CTRL_BREAK_EVENT, 0, NULL))
        TerminateProcess(child.hProcess, 101);
    DWORD code;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    return (int)code;
}
