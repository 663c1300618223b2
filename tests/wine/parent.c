/* parent MARK leave|stay: starts a child that sleeps, makes the file MARK, and then exits or sleeps too. */
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    if (strcmp(argv[2], "child") != 0) {
        if (_spawnl(_P_NOWAIT, _pgmptr, "parent.exe", argv[1], "child", NULL) == -1)
            return 3;
        fclose(fopen(argv[1], "w"));
    }
    if (strcmp(argv[2], "leave") != 0)
        Sleep(120 * 1000);
    return 0;
}
