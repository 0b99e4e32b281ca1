// cflags: -g -O0
/* Dies of SIGSEGV, in a function with a name. */
static int *volatile setting;

__attribute__((noinline)) static int read_setting(void)
{
    return *setting;
}

int main(void)
{
    return read_setting() + 1;
}
