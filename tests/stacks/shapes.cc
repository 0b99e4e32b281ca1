// Reaches getppid through a template, a virtual function and the handler of an exception.
#include <unistd.h>

namespace shapes {

template <typename T> struct Box {
    __attribute__((noipa)) T open(int)
    {
        return getppid() + 1;
    }
};

struct Shape {
    virtual long draw() const = 0;
};

struct Circle : Shape {
    __attribute__((noipa)) long draw() const override
    {
        try {
            throw 1;
        } catch (int) {
            return Box<long>().open(1);
        }
    }
};

inline __attribute__((always_inline)) long paint(const Shape &shape)
{
    return shape.draw() + 1;
}

} // namespace shapes

int main()
{
    return shapes::paint(shapes::Circle()) == 0;
}
