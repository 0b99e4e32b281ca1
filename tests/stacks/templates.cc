// A lock whose name and users are long, and a lambda with a function inlined. It includes no header
// of C++, so that it builds quickly.
#include <pthread.h>
#include <time.h>
#include <unistd.h>

namespace storage
{
template <class Key, class Value> struct a_map_with_a_rather_long_name_of_its_own {
};

template <class Contents> struct Cache {
    static pthread_mutex_t guard;

    // The mutex is held, so this waits until the time is out.
    static void *update(void *result)
    {
        timespec until = {1, 0};

        pthread_mutex_timedlock(&guard, &until);
        return result;
    }

    static void *
    a_function_whose_name_is_too_long_even_without_the_arguments_of_its_template(void *result)
    {
        return update(result);
    }
};

template <class Contents> pthread_mutex_t Cache<Contents>::guard;

using Inner = a_map_with_a_rather_long_name_of_its_own<int, long>;
using Chosen = Cache<a_map_with_a_rather_long_name_of_its_own<Inner, Inner>>;
} // namespace storage

static inline __attribute__((always_inline)) void folded_in()
{
    getppid();
}

int main()
{
    using storage::Chosen;
    auto lambda = [] { folded_in(); };
    pthread_t thread;

    lambda();
    pthread_mutex_lock(&Chosen::guard);
    pthread_create(
        &thread, nullptr,
        Chosen::a_function_whose_name_is_too_long_even_without_the_arguments_of_its_template,
        nullptr);
    return pthread_join(thread, nullptr);
}
